#include "data/adopt_files.h"

#include "avro/iceberg_types.h"
#include "base/error.h"
#include "data/adopt/footer.h"
#include "data/adopt/hive_partition.h"
#include "data/write/metrics.h"
#include "format/calendar.h"
#include "format/name_mapping.h"
#include "format/value_codec.h"
#include "io/location.h"
#include "io/prefetch.h"

namespace bergy {
namespace {

bool is_hidden(std::string_view relative_path) {
  return std::ranges::any_of(split(relative_path, '/'), [](const std::string& name) {
    // `_day=1` is a partition. Hadoop marks folders in object stores with `_$folder$`.
    return name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) ||
           name.ends_with("_$folder$");
  });
}

enum class IfAbsent : uint8_t { Fail, Empty };

std::vector<FileInfo> list_files(FileIO& io, const std::string& location, IfAbsent if_absent) {
  std::vector<FileInfo> files;
  bool is_folder = false;
  io.list(location, [&](const FileInfo& file) {
    is_folder = true;
    const bool is_empty = file.size_bytes == 0;  // Hive leaves these for empty buckets.
    if (!is_empty && !is_hidden(file.location.substr(location.size()))) files.push_back(file);
  });
  if (!is_folder && if_absent == IfAbsent::Fail) {
    if (!io.exists(location)) fail(ErrorKind::NotFound, "there are no files at {}", location);
    files.push_back({.location = location, .size_bytes = io.open(location, {})->size()});
  }
  std::ranges::sort(files, {}, &FileInfo::location);
  return files;
}

Footer read_footer(FileIO& io, const DataFile& file) {
  auto input = io.open(file.path, file.size_bytes);
  switch (file.format) {
    case FileFormat::Parquet: return read_parquet_footer(std::move(input));
    case FileFormat::Orc: return read_orc_footer(std::move(input));
    case FileFormat::Avro: return read_avro_footer(std::move(input));
    case FileFormat::Puffin: break;
  }
  fail(ErrorKind::InvalidArgument, "{} is no format of data files", to_string(file.format));
}

bool has_ids(const std::vector<FooterColumn>& columns) {
  return std::ranges::any_of(columns, [](const FooterColumn& column) {
    return column.field_id || has_ids(column.children);
  });
}

bool is_readable_as(const FooterColumn& column, const Type& type, int format_version) {
  using enum TypeKind;
  if (!column.type) return false;
  const Type& stored = *column.type;
  if (stored.kind == Unknown) return true;
  if (type.is_nested()) return stored.kind == type.kind;
  if (column.is_any_timestamp) return is_timestamp(type.kind);
  const auto is_bytes = [](const Type& each) { return each.kind == String || each.kind == Binary; };
  return stored == type || can_promote(stored, type, format_version) ||
         (is_bytes(stored) && is_bytes(type)) || (type.kind == Uuid && stored == fixed_type(16));
}

// What the table asks of every file.
struct Expectations {
  const TableMetadata& table;
  NameMapping mapping;
  MetricsModes metrics_modes;
};

// Pairs one file's columns with the table's fields as readers will, and measures them on the way.
class Matcher {
 public:
  Matcher(const Expectations& expected, const Footer& footer, const DataFile& file)
      : expected_(expected),
        footer_(footer),
        has_ids_(has_ids(footer.columns)),
        path_(to_lower(file.path)) {
    const PartitionSpec& spec = expected.table.spec();
    for (size_t i = 0; i < spec.fields.size(); ++i) {
      if (spec.fields[i].transform.kind != TransformKind::Identity) continue;
      folder_values_[spec.fields[i].source_id] = file.partition[i];
    }
  }

  std::vector<ColumnMetrics> match() && {
    const Schema& schema = expected_.table.schema();
    if (match_level(footer_.columns, schema.fields, expected_.mapping, {}) == 0) {
      fail(ErrorKind::InvalidArgument, "the file has none of the table's columns");
    }
    std::ranges::sort(metrics_, {}, &ColumnMetrics::field_id);
    return std::move(metrics_);
  }

 private:
  struct Place {
    std::string prefix;
    bool is_repeated = false;
    bool is_always_present = true;
  };

  [[noreturn]] static void refuse(const std::string& name, std::string_view problem,
                                  std::string hint = "Insert the file's rows instead.") {
    throw Error(ErrorKind::InvalidArgument, format_text("column '{}' {}", name, problem),
                {.field = name, .hint = std::move(hint)});
  }

  // Readers go by ids where a file has any, so these must say what the names say.
  const MappedField* find_mapped(const FooterColumn& column, const std::string& name,
                                 std::span<const MappedField> mapping) const {
    const MappedField* mapped = find_mapped_field(mapping, column.name);
    if (!has_ids_) return mapped;
    for (const MappedField& candidate : mapping) {
      if (candidate.field_id != column.field_id) continue;
      for (const std::string& known : candidate.names) {
        if (known == column.name || avro::sanitize_name(known) == column.name) return &candidate;
      }
    }
    if (!column.field_id && !mapped) return nullptr;
    const auto show = [](std::optional<int32_t> id) { return id ? std::to_string(*id) : "none"; };
    refuse(name,
           format_text("has field id {} in the file, but {} in the table", show(column.field_id),
                       show(mapped ? mapped->field_id : std::nullopt)));
  }

  size_t match_level(const std::vector<FooterColumn>& columns, const std::vector<Field>& fields,
                     std::span<const MappedField> mapping, const Place& place) {
    std::set<int32_t> found;
    for (const FooterColumn& column : columns) {
      const std::string name = place.prefix + column.name;
      const MappedField* mapped = find_mapped(column, name, mapping);
      if (!mapped || !mapped->field_id) continue;
      const auto field = std::ranges::find(fields, *mapped->field_id, &Field::id);
      if (field == fields.end() || field->type.kind == TypeKind::Unknown) continue;
      if (!found.insert(field->id).second) refuse(name, "is in the file twice");
      match_column(column, *field, *mapped, place);
    }
    for (const Field& field : fields) {
      if (!found.contains(field.id)) check_missing(field, columns, mapping, place);
    }
    return found.size();
  }

  void check_missing(const Field& field, const std::vector<FooterColumn>& columns,
                     std::span<const MappedField> mapping, const Place& place) const {
    const std::string name = place.prefix + field.name;
    if (const auto folder = folder_values_.find(field.id); folder != folder_values_.end()) {
      if (field.required && folder->second.is_null()) refuse(name, "is required, but is null");
      return;
    }
    if (path_.contains('/' + to_lower(name) + '=')) {
      refuse(name, "is only in the name of the file's folder, and would read as null",
             "Partition the table by it, or insert the file's rows instead.");
    }
    for (const FooterColumn& column : columns) {
      if (equals_ignoring_case(column.name, field.name) &&
          !find_mapped_field(mapping, column.name)) {
        refuse(name,
               format_text("is spelled '{}' in the file, and would read as null", column.name),
               format_text("Add that name to the table's {}.", kNameMappingProperty));
      }
    }
    if (field.required && field.initial_default.is_null()) {
      refuse(name, "is required, and is missing from the file");
    }
  }

  void match_column(const FooterColumn& column, const Field& field, const MappedField& mapped,
                    const Place& place) {
    const std::string name = place.prefix + field.name;
    if (!is_readable_as(column, field.type, expected_.table.format_version)) {
      refuse(name, format_text("is {} in the file, but {} in the table", column.stored_type,
                               to_string(field.type)));
    }
    const bool is_always_present = place.is_always_present && field.required;
    if (field.type.is_nested()) {
      match_level(column.children, field.type.fields, mapped.fields,
                  {.prefix = name + ".",
                   .is_repeated = place.is_repeated || field.type.kind != TypeKind::Struct,
                   .is_always_present = is_always_present});
    } else if (!place.is_repeated && field.type.kind != TypeKind::Variant) {
      const FooterStatistics statistics = footer_.statistics(column, field.type);
      if (is_always_present && statistics.null_count > 0)
        refuse(name, "is required, but has nulls");
      check_against_folder(field, name, statistics);
      add_metrics(field, statistics);
    }
  }

  void check_against_folder(const Field& field, const std::string& name,
                            const FooterStatistics& statistics) const {
    const auto folder = folder_values_.find(field.id);
    if (folder == folder_values_.end()) return;
    const Value& value = folder->second;
    // Bounds of long text may have been shortened, and those of zero widened.
    const auto* text = std::get_if<std::string>(&value);
    const bool is_exact = text ? text->size() < 16 : !field.type.is_floating();
    const bool bounds_agree = statistics.lower.is_null() ||
                              (is_exact ? statistics.lower == value && statistics.upper == value
                                        : statistics.lower <= value && value <= statistics.upper);
    const int64_t nulls = value.is_null() ? footer_.row_count : 0;
    if (bounds_agree && statistics.null_count.value_or(nulls) == nulls) return;
    refuse(name,
           format_text("holds other values than its folder's {}", format_value(field.type, value)));
  }

  void add_metrics(const Field& field, const FooterStatistics& statistics) {
    const auto mode = expected_.metrics_modes.find(field.id);
    if (mode == expected_.metrics_modes.end()) return;
    ColumnMetrics metrics{.field_id = field.id,
                          .size_bytes = statistics.size_bytes,
                          .value_count = footer_.row_count,
                          .null_count = statistics.null_count};
    set_bounds(metrics, field.type, view_of(statistics.lower), view_of(statistics.upper),
               mode->second);
    metrics_.push_back(std::move(metrics));
  }

  const Expectations& expected_;
  const Footer& footer_;
  bool has_ids_;
  std::string path_;  // In lower case.
  std::map<int32_t, Value> folder_values_;
  std::vector<ColumnMetrics> metrics_;
};

using PartitionOf = std::function<std::optional<Partition>(const std::string& location)>;

std::vector<DataFile> describe(const TableContext& table, const std::vector<FileInfo>& found,
                               FileFormat format, const PartitionOf& partition_of) {
  const TableMetadata& metadata = *table.metadata;
  const std::string mapping = text_property(metadata.properties, kNameMappingProperty);
  const Expectations expected{.table = metadata,
                              .mapping = mapping.empty() ? make_name_mapping(metadata.schema())
                                                         : parse_name_mapping(mapping),
                              .metrics_modes = metrics_modes(metadata)};

  std::vector<DataFile> files(found.size());
  Lookahead lookahead(
      found.size(), [&](size_t i) { table.io->prefetch(found[i].location, found[i].size_bytes); });
  parallel_for(table.runtime, found.size(), [&](size_t i) {
    lookahead.reach(i);
    with_context({.file = found[i].location}, [&] {
      std::optional<Partition> partition = partition_of(found[i].location);
      if (!partition) return;
      DataFile& file = files[i];
      file = {.path = found[i].location,
              .format = format,
              .spec_id = metadata.default_spec_id,
              .partition = std::move(*partition),
              .size_bytes = found[i].size_bytes};
      Footer footer = read_footer(*table.io, file);
      if (footer.row_count == 0) return;
      if (footer.row_count < 0) fail(ErrorKind::Corrupt, "the file's row count is negative");
      file.record_count = footer.row_count;
      file.metrics = Matcher(expected, footer, file).match();
      file.split_offsets = std::move(footer.split_offsets);
    });
  });
  std::erase_if(files, [](const DataFile& file) { return file.record_count == 0; });
  return files;
}

}  // namespace

std::vector<DataFile> describe_files(const TableContext& table, const std::string& location,
                                     FileFormat format, const Properties& partition_filter) {
  const HivePartitions partitions(*table.metadata, partition_filter);
  return describe(table, list_files(*table.io, absolute_location(location), IfAbsent::Fail), format,
                  [&](const std::string& file) { return partitions.partition_of(file); });
}

std::vector<DataFile> describe_partition(const TableContext& table, const std::string& folder,
                                         FileFormat format, const Properties& values) {
  const Partition partition = HivePartitions(*table.metadata, values).filtered_partition();
  return describe(table, list_files(*table.io, folder, IfAbsent::Empty), format,
                  [&](const std::string&) { return partition; });
}

}  // namespace bergy

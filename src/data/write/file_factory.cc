#include "data/write/file_factory.h"

#include "base/uuid.h"
#include "data/write/file_encoder.h"
#include "format/metadata_json.h"
#include "io/location.h"

namespace bergy {
namespace {

constexpr std::string_view kTargetSize = "write.target-file-size-bytes";

Properties properties_for(const Properties& table, FileContent content) {
  Properties properties = table;
  if (content == FileContent::Data) return properties;
  properties[std::string(kTargetSize)] = std::to_string(64 << 20);
  constexpr std::string_view kPrefix = "write.delete.";
  for (const auto& [key, value] : table) {
    if (key.starts_with(kPrefix)) properties["write." + key.substr(kPrefix.size())] = value;
  }
  return properties;
}

Properties file_metadata_for(const FileLayout& layout) {
  Properties metadata = {{"iceberg.schema", to_json(layout.schema)}};
  if (layout.content == FileContent::PositionDeletes) metadata["delete-type"] = "position";
  if (layout.content == FileContent::EqualityDeletes) {
    std::vector<std::string> ids;
    for (const int32_t id : layout.equality_ids) ids.push_back(std::to_string(id));
    metadata["delete-type"] = "equality";
    metadata["delete-field-ids"] = join(ids, ", ");
  }
  return metadata;
}

// Nothing reads a partition back from its folders, so they are cut to what any store takes: a name
// on a disk has at most 255 bytes, and a whole key in an object store 1,024.
std::string partition_folders(const TableMetadata& table, const PartitionSpec& spec,
                              const Partition& partition) {
  if (!spec.is_partitioned()) return "";
  Schema sources;  // The current schema may have lost those of an older spec.
  for (const PartitionField& field : spec.fields) {
    if (const Field* source = table.find_field(field.source_id)) sources.fields.push_back(*source);
  }
  constexpr size_t kLongestName = 255;
  constexpr size_t kLongestPath = 600;
  std::string path;
  for (std::string& name : split(partition_path(spec, sources, partition), '/')) {
    if (name.size() > kLongestName) {
      name.resize(std::min(kLongestName, name.find('%', kLongestName - 2)));
    }
    if (path.size() + name.size() >= kLongestPath) break;
    path += (path.empty() ? "" : "/") + name;
  }
  return path;
}

// "0101/0110/1001/10110010": spreads files over an object store's key ranges.
std::string entropy_folders(std::string_view name) {
  const auto hash = static_cast<uint32_t>(bucket_hash({.kind = TypeKind::String}, name));
  return format_text("{:04b}/{:04b}/{:04b}/{:08b}", hash >> 16 & 0xF, hash >> 12 & 0xF,
                     hash >> 8 & 0xF, hash & 0xFF);
}

// The last two folders of a table's location, which tell tables apart under a shared data path.
std::string table_folders(std::string_view location) {
  if (const size_t scheme = location.find("://"); scheme != std::string_view::npos) {
    location.remove_prefix(std::min(location.size(), location.find('/', scheme + 3)));
  }
  std::vector<std::string> names = split(location, '/');
  std::erase(names, "");
  return join(std::span(names).last(std::min<size_t>(2, names.size())), "/");
}

}  // namespace

FileFactory::FileFactory(TableContext table, FileLayout layout)
    : table_(std::move(table)),
      layout_(std::move(layout)),
      properties_(properties_for(table_.metadata->properties, layout_.content)),
      file_metadata_(file_metadata_for(layout_)),
      format_(parse_file_format(
          choice_property(properties_, "write.format.default", {"parquet", "orc", "avro"}))),
      target_size_bytes_(layout_.rolls ? positive_property(properties_, kTargetSize, 512 << 20)
                                       : std::numeric_limits<int64_t>::max()),
      write_id_(random_uuid(*table_.runtime.random)) {
  if (properties_.contains("encryption.key-id")) {
    fail(ErrorKind::Unsupported,
         "the table is encrypted (encryption.key-id), and Bergy writes only plain files");
  }
}

FileFactory::~FileFactory() {
  if (!locations_.empty()) table_.io->discard(locations_);
}

std::string FileFactory::new_location(const Partition& partition) {
  const std::string folders = partition_folders(*table_.metadata, spec(), partition);
  const std::scoped_lock lock(mutex_);
  const std::string name = format_text("{:05}-{}{}.{}", locations_.size(), write_id_,
                                       layout_.content == FileContent::Data ? "" : "-deletes",
                                       to_lower(to_string(format_)));
  return locations_.emplace_back(data_location(*table_.metadata, folders, name));
}

void FileFactory::keep() {
  const std::scoped_lock lock(mutex_);
  locations_.clear();
}

std::string data_location(const TableMetadata& table, std::string_view partition_folders,
                          std::string_view file_name) {
  const Properties& properties = table.properties;
  const bool spreads = boolean_property(properties, "write.object-storage.enabled", false);
  std::string root =
      text_property(properties, "write.folder-storage.path", join_location(table.location, "data"));
  if (spreads) root = text_property(properties, "write.object-storage.path", root);
  root = absolute_location(text_property(properties, "write.data.path", root));

  const bool has_folders =
      !spreads || boolean_property(properties, "write.object-storage.partitioned-paths", true);
  const std::string name = has_folders && !partition_folders.empty()
                               ? join_location(partition_folders, file_name)
                               : std::string(file_name);
  if (!spreads) return join_location(root, name);

  const std::string spread = join_location(root, entropy_folders(name));
  if (!root.starts_with(absolute_location(table.location))) {
    return join_location(join_location(spread, table_folders(table.location)), name);
  }
  return has_folders ? join_location(spread, name) : spread + "-" + name;
}

}  // namespace bergy

#include "ingest/plan.h"

#include "ingest/conventions.h"
#include "ingest/inference.h"
#include "ingest/names.h"
#include "ingest/struct_fields.h"

namespace bergy::ingest {
namespace {

[[noreturn]] void refuse(std::string message, std::string hint) {
  throw Error(ErrorKind::InvalidArgument, std::move(message), {.hint = std::move(hint)});
}

// A column as one file has it.
struct Appearance {
  std::string name;
  const Profile* cells = nullptr;
  const arrow::Field* typed = nullptr;
};

struct Column {
  std::string name;
  const Field* stored = nullptr;
  std::map<size_t, Appearance> appearances;  // By file.
  Profile all;
  Field field;
  Typing typing = Typing::Stored;
};

int format_version_of(const TableMetadata* table, const LoadOptions& options) {
  if (table != nullptr) return table->format_version;
  return static_cast<int>(
      integer_property(options.properties, "format-version", kDefaultFormatVersion));
}

class Planner {
 public:
  Planner(const TableMetadata* table, std::span<const Source> sources,
          std::vector<Profile> profiles, const Rules& rules)
      : table_(table),
        sources_(sources),
        profiles_(std::move(profiles)),
        rules_(rules),
        options_(rules.options),
        inference_{format_version_of(table, options_), rules.zone != nullptr, plan_.notes} {}

  Plan make() {
    if (table_ != nullptr) {
      for (const Field& field : table_->schema().fields) columns_.push_back({field.name, &field});
    }
    plan_.readings.resize(sources_.size());
    for (size_t file = 0; file < sources_.size(); ++file) {
      choose_conventions(profiles_[file], sources_[file].delimiter, options_.text);
      match_columns(file);
    }
    drop_unfilled_columns();
    declare_types();
    const std::vector<Term> terms = partition_terms();
    for (Column& column : columns_) choose_type(column, terms);
    choose_key();
    define_table(terms);
    for (size_t file = 0; file < sources_.size(); ++file) add_readings(file);
    return std::move(plan_);
  }

 private:
  std::vector<Appearance> appearances_in(size_t file) {
    const Source& source = sources_[file];
    std::vector<Appearance> found;
    for (const auto& field : source.typed ? source.typed->fields() : arrow::FieldVector()) {
      if (source.typed->GetAllFieldIndices(field->name()).size() > 1) {
        refuse(format_text("{} has two columns named {}", source.input.name, shown(field->name())),
               "Rename one of them.");
      }
      found.push_back({.name = field->name(), .typed = field.get()});
    }
    for (const Profile& profile : profiles_[file].fields) {
      if (source.unnamed.contains(profile.name) && profile.values + profile.words_for_null == 0) {
        plan_.readings[file].ignored_if_empty.insert(profile.name);
      } else {
        found.push_back({.name = profile.name, .cells = &profile});
      }
    }
    return found;
  }

  void match_columns(size_t file) {
    const std::vector<Appearance> appearances = appearances_in(file);
    const auto matches = match_names(names_of(appearances), names_of(columns_));
    std::vector<std::string> extra;
    for (size_t i = 0; i < appearances.size(); ++i) {
      const Appearance& appearance = appearances[i];
      if (!matches[i] && table_ != nullptr && !options_.evolve) {
        extra.push_back(appearance.name);
        continue;
      }
      Column& column = matches[i] ? columns_[*matches[i]] : add_column(appearance.name);
      column.appearances[file] = appearance;
      if (appearance.cells != nullptr) column.all.merge(*appearance.cells);
    }
    if (!extra.empty()) leave_out(file, extra);
  }

  Column& add_column(const std::string& name) {
    const std::string_view trimmed = without_padding(name);
    const bool is_free = !std::ranges::contains(columns_, trimmed, &Column::name);
    if (trimmed.empty())
      return columns_.emplace_back(format_text("column_{}", columns_.size() + 1));
    return columns_.emplace_back(is_free ? std::string(trimmed) : name);
  }

  void leave_out(size_t file, const std::vector<std::string>& extra) {
    std::vector<std::string> names;
    for (const std::string& name : extra | std::views::take(10)) names.push_back(shown(name));
    if (extra.size() > names.size()) names.emplace_back("...");
    const std::string_view noun = extra.size() == 1 ? "column" : "columns";
    if (options_.ignore_extra) {
      plan_.readings[file].ignored.insert(extra.begin(), extra.end());
      plan_.notes.push_back(
          format_text("Left out the {} {}, which the table lacks.", noun, join(names, ", ")));
      return;
    }
    const bool is_of_folder =
        std::ranges::contains(sources_[file].input.folder_values | std::views::keys, extra.front());
    const std::string remark =
        is_of_folder ? format_text("A folder's name gives the column {}.", names.front())
                     : suggest_nearest(extra.front(), names_of(columns_));
    refuse(format_text("{} has the {} {}, which the table lacks", sources_[file].input.name, noun,
                       join(names, ", ")),
           format_text("{}{}Add what is new with --evolve, or leave it out with --ignore-extra.",
                       remark, remark.empty() ? "" : " "));
  }

  void drop_unfilled_columns() {
    const auto is_unfilled = [](const Column& column) { return column.appearances.empty(); };
    if (std::ranges::all_of(columns_, is_unfilled)) {
      refuse(table_ != nullptr ? "the input has none of the table's columns"
                               : "the input has no columns",
             "See what was detected with --dry-run, or name the columns with --columns.");
    }
    for (const Column& column : columns_) {
      for (size_t file = 0; file < sources_.size(); ++file) {
        if (!column.appearances.contains(file) && !check_missing(column, file)) break;
      }
    }
    std::erase_if(columns_, is_unfilled);
  }

  // Says so once. True if the file has no columns at all, and so does not count.
  bool check_missing(const Column& column, size_t file) {
    if (!sources_[file].typed && profiles_[file].fields.empty()) return true;
    const std::string lack =
        format_text("{} lacks the column {}", sources_[file].input.name, shown(column.name));
    const bool has_default = column.stored != nullptr && !column.stored->write_default.is_null();
    if (options_.mode == LoadMode::Upsert && table_ != nullptr) {
      if (column.appearances.empty()) return false;
      refuse(lack + ", which another file has", "Upsert files with the same columns together.");
    }
    if (column.stored != nullptr && column.stored->required && !has_default) {
      refuse(lack + ", which the table requires", "Add it, or give the column a default.");
    }
    plan_.notes.push_back(format_text("The file {}, which is {} in its rows.", lack,
                                      has_default ? "the default" : "null"));
    return false;
  }

  Column& column_named(const std::string& name, std::string_view option) {
    const std::vector<std::string> names = names_of(columns_);
    if (const auto match = match_name(name, names)) return columns_[*match];
    refuse(format_text("{} needs the column {}, which the input lacks", option, shown(name)),
           suggest_nearest(name, names));
  }

  void declare_types() {
    for (const auto& [name, type] : options_.types) {
      Column& column = column_named(name, "--type");
      if (column.stored != nullptr && to_string(column.stored->type) != to_string(type)) {
        refuse(format_text("column {} is {} in the table, not {}", shown(column.name),
                           to_string(column.stored->type), to_string(type)),
               "A load changes no column's type: use ALTER TABLE.");
      }
      column.typing = Typing::Declared;
      column.field.type = type;
    }
  }

  std::vector<Term> partition_terms() {
    std::vector<Term> terms;
    for (const std::string& text : options_.partition_by) {
      Term& term = terms.emplace_back(parse_term(text));
      if (table_ != nullptr && table_->schema().find(term.column) != nullptr) continue;
      term.column.front() = column_named(term.column.front(), "--partition-by").name;
    }
    return terms;
  }

  // A file that has types is believed before text is.
  std::optional<Type> type_from_files(const Column& column) const {
    std::optional<Type> type;
    for (const auto& [file, appearance] : column.appearances) {
      if (appearance.typed == nullptr || appearance.typed->type()->id() == arrow::Type::NA)
        continue;
      const Type given = type_of_column(*appearance.typed, inference_.format_version);
      type = type ? unite(*type, given, true) : given;
    }
    return type;
  }

  void choose_type(Column& column, std::span<const Term> terms) {
    if (column.stored != nullptr) {
      column.field = *column.stored;
      if (!options_.evolve || !column.field.type.is_nested()) return;
      const std::optional<Type> given = type_from_files(column);
      column.field.type =
          unite(column.field.type, given ? *given : infer_type(column.all, column.name, inference_),
                false);
      plan_.adds_fields |= column.field.type != column.stored->type;
      return;
    }
    plan_.new_columns.push_back(column.name);
    plan_.adds_fields = true;
    column.field.name = column.name;
    if (column.typing == Typing::Declared) return;
    if (auto given = type_from_files(column)) {
      column.field.type = std::move(*given);
      return;
    }
    column.typing = Typing::Inferred;
    // There the values that are not dates are the bad ones, rather than the partitioning.
    const bool is_partitioned_by_time = std::ranges::any_of(terms, [&](const Term& term) {
      return term.column == ColumnPath{column.name} && term.transform.kind >= TransformKind::Year &&
             term.transform.kind <= TransformKind::Hour;
    });
    column.field.type = is_partitioned_by_time && column.all.moments.count > 0
                            ? infer_moment_type(column.all.moments, inference_)
                            : infer_type(column.all, column.name, inference_);
    if (column.all.values + column.all.words_for_null == 0) {
      plan_.notes.push_back(format_text(
          "Column {} is text, as it has no values. --type sets another type.", shown(column.name)));
    }
  }

  void choose_key() {
    if (options_.mode != LoadMode::Upsert) return;
    std::vector<std::string> names = options_.key;
    if (names.empty() && table_ != nullptr) {
      for (const int32_t id : table_->schema().identifier_field_ids) {
        names.push_back(table_->schema().name_of(id));
      }
    }
    if (names.empty()) {
      throw Error(ErrorKind::Usage, "an upsert needs a key, and the table has none of its own",
                  {.hint = "Name its columns with --key."});
    }
    for (const std::string& name : names) {
      const bool is_path = !match_name(name, names_of(columns_)) && name.contains('.');
      plan_.key.push_back(is_path ? name : column_named(name, "the key").name);
    }
  }

  void define_table(std::span<const Term> terms) {
    TableDefinition& definition = plan_.definition;
    for (const Column& column : columns_) definition.schema.fields.push_back(column.field);
    int32_t last_id = 0;
    definition.schema = assign_fresh_ids(definition.schema, last_id);
    for (const Term& term : terms) definition.partition_by.push_back(to_string(term));
    if (table_ != nullptr) return check_partitioning(terms);

    definition.properties = options_.properties;
    // So that the next upsert needs no key.
    const auto can_identify = [&](const std::string& name) {
      const Field* field = definition.schema.find(ColumnPath{name});
      return field != nullptr && !field->type.is_floating() && field->type.kind < TypeKind::Variant;
    };
    if (!std::ranges::all_of(plan_.key, can_identify)) return;
    for (Field& field : definition.schema.fields) {
      if (!std::ranges::contains(plan_.key, field.name)) continue;
      field.required = true;
      definition.schema.identifier_field_ids.push_back(field.id);
    }
  }

  void check_partitioning(std::span<const Term> terms) const {
    if (terms.empty()) return;
    std::set<std::pair<int32_t, std::string>> wanted;
    for (const Term& term : terms) {
      const Field* source = table_->schema().find(term.column);
      wanted.emplace(source != nullptr ? source->id : 0, to_string(term.transform));
    }
    std::set<std::pair<int32_t, std::string>> actual;
    for (const PartitionField& field : table_->spec().fields) {
      if (field.transform.kind == TransformKind::Void) continue;
      actual.emplace(field.source_id, to_string(field.transform));
    }
    if (wanted == actual) return;
    refuse(format_text("the table exists, and is not partitioned by {}",
                       join(options_.partition_by, ", ")),
           "Leave out --partition-by, or change the partitioning with ALTER TABLE.");
  }

  void note_assumed_zone(const arrow::DataType& given, const Field& field) {
    const TypeKind kind = field.type.kind;
    if ((kind == TypeKind::TimestampTz || kind == TypeKind::TimestampTzNs) &&
        given.id() == arrow::Type::TIMESTAMP &&
        static_cast<const arrow::TimestampType&>(given).timezone().empty()) {
      plan_.notes.push_back(
          format_text("Column {}: times without a zone were read as UTC.", shown(field.name)));
    }
  }

  void add_readings(size_t file) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = columns_[i];
      Field field = plan_.definition.schema.fields[i];
      field.required |= std::ranges::contains(plan_.key, field.name);
      const auto found = column.appearances.find(file);
      const Profile* own = found == column.appearances.end() ? nullptr : found->second.cells;
      Reading& reading = plan_.readings[file].children.emplace_back(
          make_reading(field, field.name, column.typing, own != nullptr ? *own : Profile(),
                       column.all, rules_, plan_.notes));
      if (found == column.appearances.end()) continue;
      reading.source = found->second.name;
      if (const arrow::Field* typed = found->second.typed) {
        const auto extra = extra_struct_fields(*typed->type(), field.type, field.name);
        if (!extra.empty()) leave_out(file, extra);
        note_assumed_zone(*typed->type(), field);
      }
    }
  }

  const TableMetadata* table_;
  std::span<const Source> sources_;
  std::vector<Profile> profiles_;
  const Rules& rules_;
  const LoadOptions& options_;
  Plan plan_;
  Inference inference_;
  std::vector<Column> columns_;
};

}  // namespace

Plan make_plan(const TableMetadata* table, std::span<const Source> sources,
               std::vector<Profile> profiles, const Rules& rules) {
  return Planner(table, sources, std::move(profiles), rules).make();
}

}  // namespace bergy::ingest

#include "to_python.h"

#include <array>

#include "base/overloaded.h"
#include "bergy/distributed.h"
#include "format/metadata_json.h"
#include "format/value_codec.h"

namespace bergy::python {
namespace {

class FileShower {
 public:
  explicit FileShower(const TableMetadata& table) : table_(table) {}

  nb::object operator()(const DataFile& file) {
    constexpr std::array kContents = {"data", "position_deletes", "equality_deletes"};
    return record("DataFile", file.path, kContents.at(static_cast<size_t>(file.content)),
                  to_lower(to_string(file.format)), file.record_count, file.size_bytes,
                  file.spec_id, partition_of(file), to_json(file));
  }

 private:
  nb::object partition_of(const DataFile& file) {
    auto [type, is_new] = types_.try_emplace(file.spec_id);
    if (is_new) type->second = table_.partition_type(table_.spec(file.spec_id));
    const nb::dict values;
    for (const auto& [field, value] : std::views::zip(type->second.fields, file.partition)) {
      values[show(field.name)] =
          value.is_null() ? nb::none() : show(format_value(field.type, value));
    }
    return values;
  }

  const TableMetadata& table_;
  std::map<int32_t, Type> types_;
};

}  // namespace

nb::object make_value(const char* type, std::initializer_list<nb::object> members) {
  // Kept to the end: importing it anew for each of a million files would show.
  static const nb::handle module = nb::module_::import_("bergy.values").release();
  nb::list arguments;
  for (const nb::object& member : members) arguments.append(member);
  return module.attr(type)(*arguments);
}

nb::object show(std::string_view text) {
  PyObject* object = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

nb::object show(const Properties& properties) {
  const nb::dict dict;
  for (const auto& [key, value] : properties) dict[show(key)] = show(value);
  return dict;
}

nb::object show(const Identifier& name) { return show(to_string(name)); }

nb::object show(const Field& field) {
  return record("Field", field.id, field.name, to_string(field.type), field.required, field.doc,
                field.type.fields);
}

nb::object show(const Schema& schema) {
  std::vector<std::string> identifiers;
  identifiers.reserve(schema.identifier_field_ids.size());
  for (const int32_t id : schema.identifier_field_ids) identifiers.push_back(schema.name_of(id));
  return record("Schema", schema.id, schema.fields, identifiers, to_json(schema));
}

nb::object show(const SnapshotPtr& snapshot) {
  if (!snapshot) return nb::none();
  return record("Snapshot", snapshot->id, snapshot->parent_id, snapshot->sequence_number,
                snapshot->timestamp_ms,
                snapshot->operation.transform([](Operation each) { return to_string(each); }),
                snapshot->summary.to_properties(), snapshot->manifest_list, snapshot->schema_id);
}

nb::object show(const AsOf& as_of) {
  return std::visit<nb::object>(
      Overloaded{[](std::monostate) { return nb::none(); },
                 [](const AtSnapshot& at) { return nb::make_tuple("snapshot", at.id); },
                 [](const AtTime& at) { return nb::make_tuple("time", at.timestamp_ms); },
                 [](const AtRef& at) { return nb::make_tuple("ref", show(at.name)); }},
      as_of);
}

nb::object show(const Files& files) {
  FileShower show_file(*files.table);
  nb::list list;
  for (const DataFile& file : files.files) list.append(show_file(file));
  return list;
}

nb::object show(const Tasks& tasks) {
  FileShower show_file(*tasks.table);
  std::unordered_map<const DataFile*, nb::object> shared;
  nb::list list;
  for (const ScanTask& task : tasks.tasks) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    std::vector<nb::object> deletes;
    for (const auto& file : task.deletes) {
      nb::object& shown = shared[file.get()];
      if (!shown.is_valid()) shown = show_file(*file);
      deletes.push_back(shown);
    }
    list.append(record("ScanTask", show_file(task.file), deletes, task.sequence_number,
                       task.all_rows_match));
  }
  return list;
}

nb::object show(const WriteResult& result) {
  return record("WriteResult", result.snapshot, result.added_rows, result.added_files);
}

nb::object show(const RowsResult& result) {
  return record("RowsResult", result.snapshot, result.inserted_rows, result.updated_rows,
                result.deleted_rows);
}

nb::object show(RefKind kind) { return show(kind == RefKind::Branch ? "branch" : "tag"); }

}  // namespace bergy::python

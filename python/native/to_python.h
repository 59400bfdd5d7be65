#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <vector>

#include "bergy/catalog.h"
#include "call.h"

// The library's values as Python objects. A struct becomes the class of `bergy.values` that has its
// members in the same order. All of it needs the GIL, and a handle needs a current `Call`.
namespace bergy::python {

// Rows that are all in memory.
struct Rows {
  std::shared_ptr<arrow::Schema> schema;
  std::vector<std::shared_ptr<arrow::RecordBatch>> batches;

  static Rows of(const std::shared_ptr<arrow::RecordBatch>& batch);
  static Rows from(arrow::RecordBatchReader& reader);
};

// Files with the version of the table that gives their partitions a meaning.
struct Files {
  TableMetadataPtr table;
  std::vector<DataFile> files;
};
struct Tasks {
  TableMetadataPtr table;
  std::vector<ScanTask> tasks;
};

inline nb::object show(nb::object object) { return object; }
nb::object show(std::string_view text);
inline nb::object show(const std::string& text) { return show(std::string_view(text)); }
inline nb::object show(const char* text) { return show(std::string_view(text)); }
inline nb::object show(const Error& error) { return exception_for(error); }
nb::object show(const Properties& properties);
nb::object show(const Identifier& name);
nb::object show(const Field& field);
nb::object show(const Schema& schema);
nb::object show(const SnapshotPtr& snapshot);
nb::object show(const AsOf& as_of);
nb::object show(const Files& files);
nb::object show(const Tasks& tasks);
nb::object show(const WriteResult& result);
nb::object show(const RowsResult& result);
nb::object show(RefKind kind);

// These are where their classes are bound.
nb::object show(const Table& table);
nb::object show(const Rows& rows);
nb::object show(const std::shared_ptr<arrow::RecordBatchReader>& reader);
// As a capsule.
nb::object show(const std::shared_ptr<arrow::Schema>& schema);

// Another struct's may be defined where it is needed, as a specialisation of this.
template <typename T>
nb::object show_struct(const T& value);

template <typename T>
nb::object show(const std::optional<T>& value);
template <typename T>
nb::object show(const std::vector<T>& values);

template <typename T>
nb::object show(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return nb::cast(value);
  } else {
    return show_struct(value);
  }
}

template <typename T>
nb::object show(const std::optional<T>& value) {
  return value ? show(*value) : nb::none();
}

template <typename T>
nb::object show(const std::vector<T>& values) {
  nb::list list;
  for (const T& value : values) list.append(show(value));
  return list;
}

nb::object make_value(const char* type, std::initializer_list<nb::object> members);

template <typename... Members>
nb::object record(const char* type, const Members&... members) {
  return make_value(type, {show(members)...});
}

}  // namespace bergy::python

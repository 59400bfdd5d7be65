#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "bergy/catalog.h"
#include "call.h"

// Python objects as the library's values. A struct comes as a dict, where None keeps the default.
// What is of the wrong type raises TypeError. All of it needs the GIL.
namespace bergy::python {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;
using ReaderPtr = std::shared_ptr<arrow::RecordBatchReader>;

[[noreturn]] void refuse(nb::handle object, std::string_view expected);

void read(nb::handle object, bool& out);
void read(nb::handle object, int32_t& out);
void read(nb::handle object, int64_t& out);
void read(nb::handle object, double& out);
void read(nb::handle object, std::string& out);
void read(nb::handle object, std::chrono::milliseconds& out);
void read(nb::handle object, Properties& out);

void read(nb::handle object, Identifier& out);
void read(nb::handle object, Predicate& out);
void read(nb::handle object, Term& out);
void read(nb::handle object, DataFile& out);
void read(nb::handle object, FileFormat& out);
void read(nb::handle object, IfExists& out);
void read(nb::handle object, Isolation& out);
void read(nb::handle object, RefKind& out);
// None, or a pair of "snapshot", "time" or "ref" and a value.
void read(nb::handle object, AsOf& out);
void read(nb::handle object, WriteOptions& out);

// Its name in SQL or in the specification, or the capsule of an Arrow schema.
Type read_type(nb::handle object, int format_version);
// A list of fields, the JSON of a schema, or the capsule of an Arrow schema.
Schema read_schema(nb::handle object, int format_version);
// A dict with a name, a type and what else it has.
Field read_field(nb::handle object, int format_version);
// Text and numbers are converted where no value changes.
Value read_value(nb::handle object, const Type& type);

// These are in rows.cc.

// One of the module's streams, or a pair: an iterator of capsules, and the capsule of the schema to
// assume if it gives none. The reader lasts for the current `Call`.
void read(nb::handle object, ReaderPtr& out);
// From the capsule of a stream.
BatchPtr read_one_batch(nb::handle object);
std::shared_ptr<arrow::Schema> read_arrow_schema(nb::handle capsule);
Type read_arrow_type(nb::handle capsule, int format_version);

// The position of `object` among `names`.
size_t read_choice(nb::handle object, std::initializer_list<std::string_view> names);

template <typename T>
void read(nb::handle object, std::vector<T>& out);
template <typename T>
void read(nb::handle object, std::optional<T>& out);

// A struct's reader may be defined where it is needed, as a specialisation of this.
template <typename T>
T read_struct(nb::handle object);

template <typename T>
void read(nb::handle object, T& out) {
  out = read_struct<T>(object);
}

template <typename T>
void read(nb::handle object, std::vector<T>& out) {
  if (nb::isinstance<nb::str>(object)) refuse(object, "a list");
  out.clear();
  for (const nb::handle item : object) read(item, out.emplace_back());
}

template <typename T>
void read(nb::handle object, std::optional<T>& out) {
  if (!object.is_none()) read(object, out.emplace());
}

template <typename T>
T read_as(nb::handle object) {
  T value{};
  read(object, value);
  return value;
}

// The members of a dict.
class Members {
 public:
  explicit Members(nb::handle object) : dict_(nb::borrow(object)) {}

  // None when absent.
  nb::object operator[](const char* name) const { return dict_.attr("get")(name); }

  template <typename T>
  const Members& operator()(const char* name, T& out) const {
    with(name, [&](nb::handle value) { read(value, out); });
    return *this;
  }

  template <typename Enum>
  const Members& choice(const char* name, Enum& out,
                        std::initializer_list<std::string_view> names) const {
    with(name, [&](nb::handle value) { out = static_cast<Enum>(read_choice(value, names)); });
    return *this;
  }

 private:
  // Names the member in a TypeError.
  void with(const char* name, const std::function<void(nb::handle)>& use) const;

  nb::object dict_;
};

}  // namespace bergy::python

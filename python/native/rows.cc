// Rows in and out, by the Arrow PyCapsule interface.

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/scalar.h>
#include <arrow/table.h>

#include "binding.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "data/conform.h"
#include "format/metadata_json.h"
#include "format/value_codec.h"

namespace bergy::python {
namespace {

constexpr const char* kSchemaCapsule = "arrow_schema";
constexpr const char* kStreamCapsule = "arrow_array_stream";

template <typename T>
T* open_capsule(nb::handle capsule, const char* name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) refuse(capsule, "Arrow data");
  initialise_arrow();
  return static_cast<T*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

template <typename T, typename Fill>
nb::object make_capsule(const char* name, const Fill& fill) {
  auto exported = std::make_unique<T>();
  throw_if_failed(fill(exported.get()));
  return nb::capsule(exported.release(), name, [](void* pointer) noexcept {
    const std::unique_ptr<T> owned(static_cast<T*>(pointer));
    if (owned->release != nullptr) owned->release(owned.get());
  });
}

nb::object export_stream(const BatchReader& reader) {
  return make_capsule<ArrowArrayStream>(kStreamCapsule, [&](ArrowArrayStream* out) {
    return arrow::ExportRecordBatchReader(reader, out);
  });
}

BatchReader import_stream(nb::handle capsule) {
  auto* stream = open_capsule<ArrowArrayStream>(capsule, kStreamCapsule);
  // Its producer may wait for a thread that needs the GIL.
  const nb::gil_scoped_release unlocked;
  return value_or_throw(arrow::ImportRecordBatchReader(stream), ErrorKind::InvalidArgument);
}

// Null at the end.
BatchReader next_part(nb::handle parts) {
  const nb::object capsule = nb::steal(PyIter_Next(parts.ptr()));
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return capsule.is_valid() ? import_stream(capsule) : nullptr;
}

// An upsert would take a column that a later part lacks for null.
void require_same_columns(const arrow::Schema& first, const arrow::Schema& later) {
  const std::vector<std::string> names = first.field_names();
  if (std::ranges::is_permutation(names, later.field_names())) return;
  throw Error(ErrorKind::InvalidArgument,
              format_text("a batch has the columns {}, but the first has {}",
                          join(later.field_names(), ", "), join(names, ", ")),
              {.hint = "Give every batch the same columns."});
}

BatchReader join_parts(nb::handle parts, BatchReader part) {
  const auto schema = part->schema();
  return make_reader(schema, [parts, schema, part, &call = Call::current()]() mutable -> Batch {
    while (part) {
      if (Batch batch = next_batch(*part)) {
        throw_if_failed(batch->Validate(), ErrorKind::InvalidArgument);
        return batch;
      }
      part = nullptr;
      call.ask([&] { part = next_part(parts); });
      if (part) require_same_columns(*schema, *part->schema());
    }
    return nullptr;
  });
}

// One reading of some rows.
struct Stream {
  BatchReader reader;
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();

  Batch next() const {
    const std::scoped_lock lock(*mutex);
    return next_batch(*reader);
  }
};

// For code that another library calls, with the GIL or without.
void without_gil(const std::function<void()>& code) {
  std::optional<nb::gil_scoped_release> unlocked;
  if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) unlocked.emplace();
  code();
}

// Closing a reader waits for whatever it is reading ahead.
BatchReader closed_without_gil(BatchReader reader) {
  auto* pointer = reader.get();
  return {pointer, [reader = std::move(reader)](arrow::RecordBatchReader* /*same*/) mutable {
            without_gil([&] { reader = nullptr; });
          }};
}

int raise_pending(void* exception) {
  const nb::object raised = nb::steal(static_cast<PyObject*>(exception));
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  return -1;
}

// A C stream carries only an error's text, so a signal's exception is raised once Python runs
// again.
Batch next_for_consumer(const Handle<Stream>& stream) {
  Batch batch;
  const auto read_next = [&] { batch = (*stream).next(); };
  if (!is_main_thread() || Py_IsInitialized() == 0) {
    without_gil(read_next);
    return batch;
  }
  const nb::gil_scoped_acquire locked;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    Call(stream.connection()).run(read_next);
    return batch;
  } catch (const nb::python_error& error) {
    Py_AddPendingCall(raise_pending, error.value().inc_ref().ptr());
    fail(ErrorKind::Cancelled, "cancelled");
  }
}

// For people, in the spelling of the command where the type is one of Iceberg's.
std::vector<std::optional<std::string>> cells_of(const Batch& column) {
  std::vector<std::optional<std::string>> cells;
  try {
    const Schema schema = from_arrow(*column->schema(), kLatestFormatVersion);
    const Type& type = schema.fields[0].type;
    const Batch values = conform(column, schema);
    for (int64_t row = 0; row < values->num_rows(); ++row) {
      const Value value = value_at(type, *values->column(0), row);
      cells.push_back(value.is_null() ? std::nullopt : std::optional(format_value(type, value)));
    }
  } catch (const Error&) {
    cells.clear();
    for (int64_t row = 0; row < column->num_rows(); ++row) {
      const auto scalar = value_or_throw(column->column(0)->GetScalar(row));
      cells.push_back(scalar->is_valid ? std::optional(scalar->ToString()) : std::nullopt);
    }
  }
  return cells;
}

// For each column, its name and its first cells.
nb::object preview(const Rows& rows, int64_t limit) {
  nb::list columns;
  for (int index = 0; index < rows.schema->num_fields(); ++index) {
    std::vector<std::optional<std::string>> cells;
    for (const Batch& batch : rows.batches) {
      if (std::ssize(cells) >= limit) break;
      const Batch column = value_or_throw(batch->SelectColumns({index}));
      cells.append_range(cells_of(column->Slice(0, limit - std::ssize(cells))));
    }
    columns.append(nb::make_tuple(show(rows.schema->field(index)->name()), show(cells)));
  }
  return columns;
}

int64_t count_rows(const Rows& rows) {
  int64_t count = 0;
  for (const Batch& batch : rows.batches) count += batch->num_rows();
  return count;
}

std::optional<Rows> next_rows(const Stream& stream) {
  const Batch batch = stream.next();
  return batch ? std::optional(Rows::of(batch)) : std::nullopt;
}

Rows remaining_rows(const Stream& stream) {
  const std::scoped_lock lock(*stream.mutex);
  return Rows::from(*stream.reader);
}

}  // namespace

Rows Rows::of(const Batch& batch) { return {batch->schema(), {batch}}; }

Rows Rows::from(arrow::RecordBatchReader& reader) {
  Rows rows{reader.schema()};
  while (Batch batch = next_batch(reader)) rows.batches.push_back(std::move(batch));
  return rows;
}

void read(nb::handle object, BatchReader& out) {
  if (nb::isinstance<Handle<Stream>>(object)) {
    out = read_handle<Stream>(object).reader;
    return;
  }
  const nb::object parts = object[0];
  if (BatchReader first = next_part(parts)) {
    out = join_parts(parts, std::move(first));
    return;
  }
  const nb::object schema = object[1];
  out = make_reader(
      schema.is_none() ? arrow::schema(arrow::FieldVector{}) : read_arrow_schema(schema),
      [] { return nullptr; });
}

Batch read_one_batch(nb::handle object) {
  const BatchReader reader = import_stream(object);
  const nb::gil_scoped_release unlocked;
  const auto table = value_or_throw(reader->ToTable(), ErrorKind::InvalidArgument);
  return value_or_throw(table->CombineChunksToBatch(), ErrorKind::InvalidArgument);
}

std::shared_ptr<arrow::Schema> read_arrow_schema(nb::handle capsule) {
  return value_or_throw(arrow::ImportSchema(open_capsule<ArrowSchema>(capsule, kSchemaCapsule)),
                        ErrorKind::InvalidArgument);
}

Type read_arrow_type(nb::handle capsule, int format_version) {
  const auto field =
      value_or_throw(arrow::ImportField(open_capsule<ArrowSchema>(capsule, kSchemaCapsule)),
                     ErrorKind::InvalidArgument);
  return from_arrow(arrow::Schema({field->WithName("value")}), format_version).fields[0].type;
}

nb::object show(const Rows& rows) { return nb::cast(rows, nb::rv_policy::copy); }
nb::object show(const BatchReader& reader) {
  return show_handle(Stream{closed_without_gil(reader)});
}

nb::object show(const std::shared_ptr<arrow::Schema>& schema) {
  return make_capsule<ArrowSchema>(
      kSchemaCapsule, [&](ArrowSchema* out) { return arrow::ExportSchema(*schema, out); });
}

void bind_rows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("count", count_rows)
      .def("preview", preview)
      .def("__arrow_c_schema__", [](const Rows& rows) { return show(rows.schema); })
      .def("__arrow_c_stream__", [](const Rows& rows, const nb::args&, const nb::kwargs&) {
        return export_stream(
            value_or_throw(arrow::RecordBatchReader::Make(rows.batches, rows.schema)));
      });

  Binding<Stream>(module, "Stream")
      .call("next", next_rows)
      .call("rest", remaining_rows)
      .get("__arrow_c_schema__", [](const Stream& stream) { return stream.reader->schema(); })
      .define("export", [](const Handle<Stream>& stream, const nb::args&) {
        return export_stream(make_reader((*stream).reader->schema(),
                                         [stream] { return next_for_consumer(stream); }));
      });

  module.def("arrow_schema", [](nb::handle json) {
    return show(to_arrow(parse_schema(read_as<std::string>(json))));
  });
}

}  // namespace bergy::python

#include "ingest/convert.h"

#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/util/bitmap_builders.h>

#include "data/arrow_types.h"
#include "data/conform.h"
#include "data/row_filter.h"
#include "data/write/convert_primitive.h"
#include "ingest/convert_text.h"
#include "ingest/struct_fields.h"
#include "ingest/text/json_cells.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

// A byte for each row.
using Flags = std::vector<uint8_t>;

std::shared_ptr<arrow::Buffer> to_bitmap(const Flags& flags) {
  return value_or_throw(arrow::internal::BytesToBits(flags));
}

ArrayPtr nulls_of(const Type& type, int64_t rows) {
  return value_or_throw(arrow::MakeArrayOfNull(to_arrow(type), rows));
}

// The default of a struct is made of its fields' defaults, which `conform` knows.
ArrayPtr defaults_of(const Field& field, int64_t rows) {
  if (field.write_default.is_null()) return nulls_of(field.type, rows);
  return conform(arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector()), rows,
                                          arrow::ArrayVector()),
                 {.fields = {field}})
      ->column(0);
}

class TextConverter {
 public:
  TextConverter(const Rules& rules, Findings& findings) : rules_(rules), findings_(findings) {}

  // Null for each of the reading's children that `columns` lacks.
  arrow::ArrayVector convert_fields(const std::vector<CellColumn>& columns,
                                    const Reading& reading) {
    arrow::ArrayVector arrays(reading.children.size());
    std::unordered_map<std::string_view, size_t> positions;
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (reading.children[i].source) positions.emplace(*reading.children[i].source, i);
    }
    for (const CellColumn& column : columns) {
      if (const auto found = positions.find(column.name); found != positions.end()) {
        const Reading& child = reading.children[found->second];
        arrays[found->second] = with_defaults(convert(column.cells, child), column.cells, child);
      } else if (!reading.ignored.contains(column.name)) {
        refuse_extra(column, reading);
      }
    }
    return arrays;
  }

  // `is_present` says which of the rows are not null themselves; if it is empty, all.
  void check_required(const arrow::Array& array, const Reading& reading,
                      const Flags& is_present = {}) {
    if (!reading.field.required || array.null_count() == 0) return;
    for (int64_t row = 0; row < array.length(); ++row) {
      if (array.IsValid(row) || (!is_present.empty() && is_present[row] == 0)) continue;
      findings_.faults.push_back(
          {static_cast<size_t>(row), {.reason = "a value is required", .column = reading.path}});
    }
  }

 private:
  ArrayPtr convert(std::span<const Cell> given, const Reading& reading) {
    const TypeKind kind = reading.field.type.kind;
    if (!reading.field.type.is_nested()) return convert_text(given, reading, rules_, findings_);

    std::vector<Cell> cells(given.begin(), given.end());
    Flags is_present(cells.size());
    for (size_t row = 0; row < cells.size(); ++row) {
      const std::string_view text = without_padding(cells[row].text());
      if (text.empty() || is_word_for_null(text)) cells[row] = Cell(CellKind::Null);
      is_present[row] = cells[row].has_value() ? 1 : 0;
    }
    Members members =
        split_json(cells, kind == TypeKind::List ? CellKind::Array : CellKind::Object);
    const auto data = arrow::ArrayData::Make(to_arrow(reading.field.type), std::ssize(cells),
                                             {to_bitmap(is_present)});
    if (kind == TypeKind::Struct) {
      data->child_data = convert_struct(members, reading, is_present);
    } else {
      data->buffers.push_back(arrow::Buffer::FromVector(members.offsets));
      data->child_data = {convert_members(members, reading, data->type->field(0)->type())};
    }
    for (Fault& fault : members.faults) {
      std::string& column = fault.problem.column;
      column = column.empty() ? reading.path : reading.path + "." + column;
      findings_.faults.push_back(std::move(fault));
    }
    return arrow::MakeArray(data);
  }

  arrow::ArrayDataVector convert_struct(Members& members, const Reading& reading,
                                        const Flags& is_present) {
    std::optional<std::vector<CellColumn>> columns = columns_by_key(members);
    if (!columns) {
      fail(ErrorKind::InvalidArgument, "column {} has more than {} different keys",
           shown(reading.path), kMostJsonKeys);
    }
    arrow::ArrayVector arrays = convert_fields(*columns, reading);
    arrow::ArrayDataVector children;
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (!arrays[i]) arrays[i] = defaults_of(reading.children[i].field, std::ssize(is_present));
      check_required(*arrays[i], reading.children[i], is_present);
      children.push_back(arrays[i]->data());
    }
    return children;
  }

  // A list's elements, or a map's entries.
  std::shared_ptr<arrow::ArrayData> convert_members(Members& members, const Reading& reading,
                                                    const ArrowType& type) {
    const size_t earlier_faults = findings_.faults.size();
    const bool is_map = reading.field.type.kind == TypeKind::Map;
    arrow::ArrayDataVector parts;
    for (const Reading& part : reading.children) {
      const ArrayPtr array = convert(is_map && parts.empty() ? members.keys : members.values, part);
      check_required(*array, part);
      parts.push_back(array->data());
    }
    for (Fault& fault : std::span(findings_.faults).subspan(earlier_faults)) {
      fault.row = members.parent_of(fault.row);
    }
    if (!is_map) return parts.front();
    refuse_repeated_keys(members);
    return arrow::ArrayData::Make(type, std::ssize(members.values), {nullptr}, std::move(parts), 0);
  }

  static void refuse_repeated_keys(Members& members) {
    for (size_t row = 0; row + 1 < members.offsets.size(); ++row) {
      std::unordered_set<std::string_view> seen;
      for (int32_t i = members.offsets[row]; i < members.offsets[row + 1]; ++i) {
        const std::string_view key = members.keys[i].text();
        if (seen.insert(key).second) continue;
        members.faults.push_back({row, {format_text("the key {} is given twice", shown(key))}});
      }
    }
  }

  static ArrayPtr with_defaults(ArrayPtr array, std::span<const Cell> cells,
                                const Reading& reading) {
    if (reading.field.write_default.is_null()) return array;
    std::vector<int64_t> rows(cells.size());
    for (int64_t row = 0; row < std::ssize(cells); ++row) {
      rows[row] = cells[row].kind() == CellKind::Absent ? std::ssize(cells) : row;
    }
    const ArrayPtr both =
        value_or_throw(arrow::Concatenate({array, defaults_of(reading.field, 1)}));
    return value_or_throw(arrow::compute::Take(
        *both, arrow::Int64Array(std::ssize(rows), arrow::Buffer::Wrap(rows))));
  }

  void refuse_extra(const CellColumn& column, const Reading& parent) {
    const bool may_be_empty = parent.ignored_if_empty.contains(column.name);
    const std::string path = parent.path.empty() ? column.name : parent.path + "." + column.name;
    for (size_t row = 0; row < column.cells.size(); ++row) {
      const Cell& cell = column.cells[row];
      if (may_be_empty ? without_padding(cell.text()).empty() : cell.kind() == CellKind::Absent) {
        continue;
      }
      findings_.faults.push_back(
          {row,
           {"the table lacks this column",
            "Add what is new with --evolve, or leave it out with --ignore-extra.", path}});
    }
  }

  const Rules& rules_;
  Findings& findings_;
};

// `conform` names no row, so the rows that it refuses are found by halving.
class TypedConverter {
 public:
  TypedConverter(const Reading& reading, const Rules& rules, Findings& findings)
      : reading_(reading), rules_(rules), findings_(findings), schema_{.fields = {reading.field}} {
    schema_.fields.front().required = false;
  }

  ArrayPtr convert(const ArrayPtr& given) {
    const ArrayPtr matched = match_struct_fields(given, reading_.field.type);
    convert_part(rules_.options.truncate_nanos ? truncated(matched) : matched, 0);
    return parts_.size() == 1 ? parts_.front() : value_or_throw(arrow::Concatenate(parts_));
  }

 private:
  // `given` with microseconds wherever it has nanoseconds.
  static ArrowType in_micros(const ArrowType& given) {
    const auto micro = arrow::TimeUnit::MICRO;
    if (given->id() == arrow::Type::TIME64) return arrow::time64(micro);
    if (given->id() == arrow::Type::TIMESTAMP) {
      return arrow::timestamp(micro, static_cast<const arrow::TimestampType&>(*given).timezone());
    }
    arrow::FieldVector fields = given->fields();
    for (auto& field : fields) field = field->WithType(in_micros(field->type()));
    if (given->id() == arrow::Type::STRUCT) return arrow::struct_(fields);
    if (given->id() == arrow::Type::LIST) return arrow::list(fields.front());
    if (given->id() == arrow::Type::LARGE_LIST) return arrow::large_list(fields.front());
    if (given->id() == arrow::Type::MAP) return std::make_shared<arrow::MapType>(fields.front());
    return given;
  }

  ArrayPtr truncated(const ArrayPtr& given) const {
    const ArrowType stored = to_arrow(reading_.field.type);
    if (!in_micros(stored)->Equals(stored)) return given;
    arrow::compute::CastOptions options;
    options.allow_time_truncate = true;
    return value_or_throw(arrow::compute::Cast(*given, in_micros(given->type()), options),
                          ErrorKind::InvalidArgument);
  }

  // False if the fault is the column's, and not that of some rows.
  bool can_take(const ArrowType& given) const {
    if (given->id() == arrow::Type::DICTIONARY) {
      return can_take(static_cast<const arrow::DictionaryType&>(*given).value_type());
    }
    const Type& type = reading_.field.type;
    return type.is_nested() || given->num_fields() > 0 ||
           convert_primitive(value_or_throw(arrow::MakeEmptyArray(given)), type, to_arrow(type));
  }

  void convert_part(const ArrayPtr& part, int64_t first_row) {
    const Field& field = reading_.field;
    if (has_failed_ && rules_.options.rejects.empty()) {
      return parts_.push_back(nulls_of(field.type, part->length()));
    }
    try {
      const auto schema = arrow::schema({arrow::field(field.name, part->type())});
      const Batch rows = arrow::RecordBatch::Make(schema, part->length(), {part});
      parts_.push_back(conform(rows, schema_)->column(0));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::InvalidArgument || part->length() == 0) throw;
      if (!can_take(part->type())) {
        throw Error(error.kind(), error.message(),
                    {.hint = "Cast it in SQL, with INSERT INTO ... SELECT, or change the file."});
      }
      if (part->length() == 1) return add_fault(error, *part->type(), first_row);
      const int64_t half = part->length() / 2;
      convert_part(part->Slice(0, half), first_row);
      convert_part(part->Slice(half), first_row + half);
    }
  }

  void add_fault(const Error& error, const arrow::DataType& given, int64_t row) {
    has_failed_ = true;
    parts_.push_back(nulls_of(reading_.field.type, 1));
    const bool has_nanos = given.ToString().contains("[ns") && !rules_.options.truncate_nanos;
    findings_.faults.push_back(
        {static_cast<size_t>(row),
         {error.message(),
          has_nanos ? "Drop digits beyond the microsecond with --truncate-nanos."
                    : error.context().hint,
          error.context().field}});
  }

  const Reading& reading_;
  const Rules& rules_;
  Findings& findings_;
  Schema schema_;
  arrow::ArrayVector parts_;
  bool has_failed_ = false;
};

std::string text_of_row(const arrow::RecordBatch& batch, int64_t row) {
  std::vector<std::string> cells;
  for (int i = 0; i < batch.num_columns(); ++i) {
    const auto value = batch.column(i)->GetScalar(row);
    cells.push_back(batch.column_name(i) + "=" + (value.ok() ? (*value)->ToString() : "?"));
  }
  return join(cells, ", ");
}

}  // namespace

Converted convert(Rows rows, const Reading& reading, const std::shared_ptr<arrow::Schema>& schema,
                  const Rules& rules) {
  const int64_t count = std::ssize(rows.lines);
  Findings findings;
  TextConverter text(rules, findings);
  arrow::ArrayVector arrays = text.convert_fields(rows.columns, reading);
  for (size_t i = 0; i < arrays.size(); ++i) {
    const Reading& column = reading.children[i];
    const ArrayPtr typed =
        rows.typed && column.source ? rows.typed->GetColumnByName(*column.source) : nullptr;
    if (typed) arrays[i] = TypedConverter(column, rules, findings).convert(typed);
    if (!arrays[i]) arrays[i] = defaults_of(column.field, count);
    text.check_required(*arrays[i], column);
  }

  Converted converted{arrow::RecordBatch::Make(schema, count, std::move(arrays)),
                      std::move(rows.bad),
                      rows.blank_rows,
                      rows.repeated_headers,
                      std::move(findings.words_for_null),
                      std::move(findings.words_kept),
                      rows.has_bad_encoding || !findings.faults.empty()};
  if (!findings.faults.empty()) {
    Flags is_good(count, 1);
    for (auto& [row, problem] : findings.faults) {
      if (std::exchange(is_good[row], 0) == 0) continue;
      converted.bad.push_back({rows.lines[row],
                               rows.typed ? text_of_row(*rows.typed, static_cast<int64_t>(row))
                                          : std::string(rows.texts[row]),
                               std::move(problem)});
    }
    converted.good = select_rows(converted.good,
                                 std::make_shared<arrow::BooleanArray>(count, to_bitmap(is_good)));
  }
  std::ranges::stable_sort(converted.bad, {}, &BadRow::line);
  return converted;
}

}  // namespace bergy::ingest

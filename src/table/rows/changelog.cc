#include "table/rows/changelog.h"

#include <array>
#include <cmath>

#include "base/overloaded.h"
#include "data/arrow_types.h"
#include "data/write/batches.h"
#include "table/rows/row_keys.h"

namespace bergy {
namespace {

constexpr int kChangeColumns = 3;
constexpr std::array<std::string_view, 4> kTypeNames = {"INSERT", "DELETE", "UPDATE_BEFORE",
                                                        "UPDATE_AFTER"};

std::string_view name_of(ChangeType type) { return kTypeNames[std::to_underlying(type)]; }

ChangeType type_of(const RowRef& change) {
  const auto& columns = change.batch->columns();
  const auto& types = static_cast<const arrow::StringArray&>(**(columns.end() - kChangeColumns));
  return types.GetView(change.row) == name_of(ChangeType::Insert) ? ChangeType::Insert
                                                                  : ChangeType::Delete;
}

// No two values give the same bytes.
void append_identity(std::string& bytes, const Value& value) {
  const auto append = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  bytes += static_cast<char>(value.index());
  std::visit(Overloaded{[](std::monostate) {}, [&](bool flag) { append(flag); },
                        [&](int64_t number) { append(number); },
                        [&](double number) { append(std::isnan(number) ? std::nan("") : number); },
                        [&](Int128 number) { append(number); },
                        [&](const std::string& text) {
                          append(text.size());
                          bytes += text;
                        },
                        [&](const std::vector<Value>& parts) {
                          append(parts.size());
                          for (const Value& part : parts) append_identity(bytes, part);
                        }},
             static_cast<const Value::variant&>(value));
}

ArrayPtr identities_of(const Type& type, const arrow::Array& column) {
  arrow::BinaryBuilder identities;
  for (int64_t row = 0; row < column.length(); ++row) {
    std::string bytes;
    append_identity(bytes, value_at(type, column, row));
    throw_if_failed(identities.Append(bytes));
  }
  return value_or_throw(identities.Finish());
}

bool has_view(const Type& type) { return !type.is_nested() && type.kind != TypeKind::Variant; }

}  // namespace

Schema with_change_columns(Schema schema) {
  schema.fields.append_range(std::array{
      Field{.id = 2147483543, .name = "_change_type", .type = {TypeKind::String}, .required = true},
      Field{.id = 2147483542, .name = "_change_ordinal", .type = {TypeKind::Int}, .required = true},
      Field{.id = 2147483541,
            .name = "_commit_snapshot_id",
            .type = {TypeKind::Long},
            .required = true}});
  return schema;
}

Batch label_changes(const Batch& rows, ChangeType type, int64_t ordinal, int64_t snapshot_id) {
  const std::array<Value, kChangeColumns> labels = {std::string(name_of(type)), ordinal,
                                                    snapshot_id};
  Batch labelled = rows;
  for (size_t i = 0; const Field& field : with_change_columns({}).fields) {
    labelled = value_or_throw(
        labelled->AddColumn(labelled->num_columns(), to_arrow(field),
                            make_constant_array(field.type, labels[i++], rows->num_rows())));
  }
  return labelled;
}

SortKeys whole_row_keys(const Schema& schema) {
  Schema flat = schema;
  std::vector<int32_t> ids;
  for (Field& field : flat.fields) {
    if (!has_view(field.type)) field = {.id = field.id, .type = {TypeKind::Binary}};
    ids.push_back(field.id);
  }
  return [schema, flat = to_arrow(flat),
          keys = ascending_by(ids, flat)](const arrow::RecordBatch& batch) {
    arrow::ArrayVector columns;
    for (int i = 0; const Field& field : schema.fields) {
      const ArrayPtr column = batch.column(i++);
      columns.push_back(has_view(field.type) ? column : identities_of(field.type, *column));
    }
    return keys(*arrow::RecordBatch::Make(flat, batch.num_rows(), columns));
  };
}

void cancel_opposites(const Runtime& runtime, RowGroups& changes, const ChangeConsumer& consume) {
  RowCollector collector(runtime, consume);
  std::vector<const RowRef*> left;
  changes.finish([&](std::span<const RowRef> group) {
    left.clear();
    for (const RowRef& change : group) {
      if (!left.empty() && type_of(*left.back()) != type_of(change)) {
        left.pop_back();
      } else {
        left.push_back(&change);
      }
    }
    for (const RowRef* change : left) collector.add(*change);
  });
  collector.flush();
}

void pair_updates(const Runtime& runtime, RowGroups& changes, const ChangeConsumer& consume) {
  std::vector<Value> types;  // Of the rows that the collector holds.
  RowCollector collector(runtime, [&](const Batch& rows) {
    const int column = rows->num_columns() - kChangeColumns;
    consume(value_or_throw(rows->SetColumn(column, rows->schema()->field(column),
                                           make_array({TypeKind::String}, types))));
    types.clear();
  });
  const auto give = [&](const RowRef& change, ChangeType type) {
    collector.add(change);
    types.emplace_back(std::string(name_of(type)));
  };
  changes.finish([&](std::span<const RowRef> group) {
    if (group.size() == 2 && type_of(group[0]) != type_of(group[1])) {
      const size_t before = type_of(group[0]) == ChangeType::Delete ? 0 : 1;
      give(group[before], ChangeType::UpdateBefore);
      give(group[1 - before], ChangeType::UpdateAfter);
    } else {
      for (const RowRef& change : group) give(change, type_of(change));
    }
  });
  collector.flush();
}

}  // namespace bergy

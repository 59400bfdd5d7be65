#include "format/sort_order.h"
#include "sql/parser.h"
#include "sql/type_names.h"

namespace bergy::sql {
namespace {

// Reads items that are separated by commas, with or without brackets around them all.
template <typename ParseItem>
void parse_list(Cursor& in, const ParseItem& parse_item) {
  const bool bracketed = in.accept("(");
  do {
    parse_item();
  } while (in.accept(","));
  if (bracketed) in.expect(")");
}

std::vector<Name> parse_names(Cursor& in) {
  std::vector<Name> names;
  parse_list(in, [&] { names.push_back(in.name()); });
  return names;
}

std::optional<ColumnPosition> parse_position(Cursor& in) {
  using enum ColumnPosition::Kind;
  if (in.accept("FIRST")) return ColumnPosition{.kind = First};
  if (in.accept("AFTER")) return ColumnPosition{.kind = After, .sibling = in.name().parts.back()};
  return std::nullopt;
}

std::vector<ColumnChange> parse_added_columns(Cursor& in) {
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  std::vector<ColumnChange> changes;
  parse_list(in, [&] {
    Name name = in.name();
    ColumnDefinition column = parse_column_definition(in, name.parts.back());
    name.parts.pop_back();
    changes.push_back({.change = AddColumn{.parent = name.parts,
                                           .field = column.field,
                                           .position = parse_position(in).value_or({})},
                       .place = name.place,
                       .default_value = column.default_value,
                       .only_if_needed = if_not_exists});
  });
  return changes;
}

std::vector<ColumnChange> parse_dropped_columns(Cursor& in) {
  const bool if_exists = in.accept("IF EXISTS");
  std::vector<ColumnChange> changes;
  for (const Name& name : parse_names(in)) {
    changes.push_back(
        {.change = DropColumn{name.parts}, .place = name.place, .only_if_needed = if_exists});
  }
  return changes;
}

std::optional<ColumnChange> parse_column_action(Cursor& in, const Name& name) {
  const ColumnPath& path = name.parts;
  const auto change = [&](SchemaChange what, Tokens default_value = {}) {
    return ColumnChange{std::move(what), name.place, std::move(default_value)};
  };
  if (in.accept("TYPE") || in.accept("SET DATA TYPE")) {
    return change(WidenColumn{path, parse_type(in)});
  }
  if (in.accept("COMMENT")) return change(SetColumnDoc{path, in.string()});
  if (in.accept("DROP NOT NULL")) return change(SetColumnRequired{path, false});
  if (in.accept("SET NOT NULL")) return change(SetColumnRequired{path, true});
  if (in.accept("DROP DEFAULT")) return change(SetColumnDefault{path});
  if (in.accept("SET DEFAULT")) {
    return change(SetColumnDefault{path}, in.expression("COMMENT FIRST AFTER"));
  }
  if (const auto position = parse_position(in)) return change(MoveColumn{path, *position});
  return std::nullopt;
}

std::vector<ColumnChange> parse_altered_columns(Cursor& in) {
  std::vector<ColumnChange> changes;
  do {
    const Name name = in.name();
    const size_t before = changes.size();
    while (auto change = parse_column_action(in, name)) changes.push_back(*std::move(change));
    if (changes.size() == before) {
      in.fail_expected("TYPE, COMMENT, FIRST, AFTER, DROP NOT NULL, SET DEFAULT or DROP DEFAULT");
    }
  } while (in.accept(","));
  return changes;
}

ColumnChange parse_renamed_column(Cursor& in) {
  const Name name = in.name();
  in.expect("TO");
  return {.change = RenameColumn{name.parts, in.identifier()}, .place = name.place};
}

ColumnChange parse_identifier_fields(Cursor& in) {
  const Token place = in.peek();
  SetIdentifierFields fields;
  for (const Name& name : parse_names(in)) fields.columns.push_back(name.parts);
  return {.change = fields, .place = place};
}

Term parse_partition_term(Cursor& in) {
  const Tokens term = in.expression("AS WITH");
  return with_place(term[0], [&] { return parse_term(text_of(term)); });
}

AddPartitionField parse_added_partition_field(Cursor& in) {
  AddPartitionField field{.term = parse_partition_term(in)};
  if (in.accept("AS")) field.name = in.identifier();
  return field;
}

std::optional<std::vector<SpecChange>> parse_spec_changes(Cursor& in) {
  if (in.accept("ADD PARTITION FIELD")) {
    return std::vector<SpecChange>{parse_added_partition_field(in)};
  }
  const bool replace = in.accept("REPLACE PARTITION FIELD");
  if (!replace && !in.accept("DROP PARTITION FIELD")) return std::nullopt;
  std::vector<SpecChange> changes{DropPartitionField{parse_partition_term(in)}};
  if (replace) {
    in.expect("WITH");
    changes.emplace_back(parse_added_partition_field(in));
  }
  return changes;
}

AlterWriteOrder parse_write_order(Cursor& in, const Name& table) {
  AlterWriteOrder order{.table = table};
  bool distributed = in.accept("DISTRIBUTED BY PARTITION");
  const bool locally = in.accept("LOCALLY ORDERED BY");
  if (locally || in.accept("ORDERED BY")) {
    if (!locally) order.distribution = "range";
    parse_list(in, [&] {
      const Tokens term = in.expression("DISTRIBUTED");
      order.order_by.push_back(text_of(term));
      with_place(term[0], [&] { parse_sort_term(order.order_by.back()); });
    });
  } else if (in.accept("UNORDERED")) {
    order.distribution = "none";
  } else if (!distributed) {
    in.fail_expected("ORDERED BY, LOCALLY ORDERED BY, UNORDERED or DISTRIBUTED BY PARTITION");
  }
  distributed = distributed || in.accept("DISTRIBUTED BY PARTITION");
  if (distributed) order.distribution = "hash";
  return order;
}

int64_t parse_age_ms(Cursor& in) {
  constexpr int64_t kMinute = 60'000;
  const int64_t count = in.small_integer();
  if (in.accept_any("DAYS DAY")) return count * 24 * 60 * kMinute;
  if (in.accept_any("HOURS HOUR")) return count * 60 * kMinute;
  if (in.accept_any("MINUTES MINUTE")) return count * kMinute;
  in.fail_expected("DAYS, HOURS or MINUTES");
}

std::optional<RefKind> accept_ref_kind(Cursor& in, const std::string& verb) {
  if (in.accept(verb + " BRANCH")) return RefKind::Branch;
  if (in.accept(verb + " TAG")) return RefKind::Tag;
  return std::nullopt;
}

CreateRef parse_ref(Cursor& in, const Name& table, RefKind kind, RefOptions options) {
  if (options.if_exists == IfExists::Fail && in.accept("IF NOT EXISTS")) {
    options.if_exists = IfExists::Keep;
  }
  const std::string name = in.identifier();
  if (in.accept("AS OF VERSION")) options.snapshot_id = in.integer();
  if (in.accept("RETAIN")) options.retention.max_ref_age_ms = parse_age_ms(in);
  if (kind == RefKind::Branch && in.accept("WITH SNAPSHOT RETENTION")) {
    const bool counted = in.peek(1).is("SNAPSHOTS");
    if (counted) {
      options.retention.min_snapshots_to_keep = in.small_integer();
      in.take();
    }
    if (!counted || !in.at_end()) options.retention.max_snapshot_age_ms = parse_age_ms(in);
  }
  return {.table = table, .kind = kind, .name = name, .options = options};
}

std::optional<Statement> parse_ref_change(Cursor& in, const Name& table) {
  if (const auto kind = accept_ref_kind(in, "CREATE")) return parse_ref(in, table, *kind, {});
  if (const auto kind = accept_ref_kind(in, "CREATE OR REPLACE")) {
    return parse_ref(in, table, *kind, {.if_exists = IfExists::Replace});
  }
  if (const auto kind = accept_ref_kind(in, "REPLACE")) {
    return parse_ref(in, table, *kind, {.if_exists = IfExists::Replace, .must_exist = true});
  }
  if (const auto kind = accept_ref_kind(in, "DROP")) {
    const bool if_exists = in.accept("IF EXISTS");
    return DropRef{.table = table, .kind = *kind, .name = in.identifier(), .if_exists = if_exists};
  }
  return std::nullopt;
}

Statement parse_table_change(Cursor& in, const Name& table) {
  if (auto changes = parse_spec_changes(in)) return AlterPartitioning{table, *std::move(changes)};
  if (auto statement = parse_ref_change(in, table)) return *std::move(statement);
  if (in.accept("WRITE")) return parse_write_order(in, table);
  if (in.accept("SET LOCATION")) return AlterLocation{table, in.string()};
  if (in.accept("SET IDENTIFIER FIELDS")) return AlterColumns{table, {parse_identifier_fields(in)}};
  if (in.accept("DROP IDENTIFIER FIELDS")) return DropIdentifierFields{table, parse_names(in)};

  const Token verb = in.peek();
  if (!in.accept_any("ADD DROP RENAME ALTER CHANGE")) {
    in.fail_expected("ADD, ALTER, CREATE, DROP, RENAME, REPLACE, SET, UNSET or WRITE");
  }
  in.accept_any("COLUMN COLUMNS");
  if (verb.is("ADD")) return AlterColumns{table, parse_added_columns(in)};
  if (verb.is("DROP")) return AlterColumns{table, parse_dropped_columns(in)};
  if (verb.is("RENAME")) return AlterColumns{table, {parse_renamed_column(in)}};
  return AlterColumns{table, parse_altered_columns(in)};
}

}  // namespace

Statement parse_alter(Cursor& in) {
  const auto kind = accept_object_kind(in);
  if (!kind) in.fail_expected("TABLE, VIEW or NAMESPACE");
  const Name name = in.name();
  if (in.peek(1).is_any("TBLPROPERTIES PROPERTIES DBPROPERTIES") && in.peek().is_any("SET UNSET")) {
    const bool set = in.take().is("SET");
    in.take();
    if (set) return AlterProperties{.kind = *kind, .name = name, .set = in.properties()};
    in.accept("IF EXISTS");
    return AlterProperties{.kind = *kind, .name = name, .remove = in.keys()};
  }
  if (*kind == ObjectKind::Namespace) {
    if (!in.accept("SET LOCATION")) {
      in.fail_expected("SET PROPERTIES, UNSET PROPERTIES or SET LOCATION");
    }
    return AlterProperties{.kind = *kind, .name = name, .set = {{"location", in.string()}}};
  }
  if (in.accept("RENAME TO")) return Rename{.kind = *kind, .from = name, .to = in.name()};
  if (*kind == ObjectKind::View) {
    in.fail_expected("RENAME TO, SET TBLPROPERTIES or UNSET TBLPROPERTIES");
  }
  return parse_table_change(in, name);
}

}  // namespace bergy::sql

#include "format/schema_difference.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "format/value_codec.h"

namespace bergy {
namespace {

using Kind = SchemaDifference::Kind;
using Text = std::optional<std::string>;

// Which of `places` lie outside a longest rising run: the fewest moves that explain their order.
std::vector<bool> out_of_order(std::span<const size_t> places) {
  std::vector<size_t> ends;  // Of the best run of each length.
  std::vector<std::optional<size_t>> previous(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    const auto end =
        std::ranges::lower_bound(ends, places[i], {}, [&](size_t at) { return places[at]; });
    if (end != ends.begin()) previous[i] = *(end - 1);
    (end == ends.end() ? ends.emplace_back() : *end) = i;
  }
  std::vector<bool> moved(places.size(), true);
  if (ends.empty()) return moved;
  for (std::optional<size_t> at = ends.back(); at; at = previous[*at]) moved[*at] = false;
  return moved;
}

Text doc_of(const Field& field) { return field.doc.empty() ? Text() : field.doc; }
Text nullability_of(const Field& field) { return field.required ? "required" : "optional"; }
Text default_of(const Field& field) {
  return field.write_default.is_null() ? Text() : format_value(field.type, field.write_default);
}

class Comparison {
 public:
  Comparison(const Schema& before, const Schema& after) : before_(before), after_(after) {}

  std::vector<SchemaDifference> run() {
    compare_siblings(before_.fields, after_.fields, "");
    return std::move(differences_);
  }

 private:
  void compare_siblings(std::span<const Field> before, std::span<const Field> after,
                        const std::string& prefix) {
    std::unordered_map<int32_t, size_t> unmatched;
    for (size_t i = 0; i < before.size(); ++i) unmatched.emplace(before[i].id, i);
    std::vector<size_t> kept;
    std::vector<size_t> old_places;
    for (size_t i = 0; i < after.size(); ++i) {
      const std::string column = prefix + after[i].name;
      if (const auto old = unmatched.extract(after[i].id)) {
        kept.push_back(i);
        old_places.push_back(old.mapped());
        compare_field(before[old.mapped()], after[i], column);
      } else {
        note(Kind::Added, column, {}, to_string(after[i].type));
      }
    }
    for (const Field& old : before) {
      if (unmatched.contains(old.id))
        note(Kind::Dropped, prefix + old.name, to_string(old.type), {});
    }
    const std::vector<bool> moved = out_of_order(old_places);
    for (size_t i = 0; i < kept.size(); ++i) {
      if (!moved[i]) continue;
      const size_t place = kept[i];
      note(Kind::Moved, prefix + after[place].name, {},
           place == 0 ? "first" : "after " + after[place - 1].name);
    }
  }

  void compare_field(const Field& before, const Field& after, const std::string& column) {
    note(Kind::Renamed, column, before.name, after.name);
    note(Kind::Nullability, column, nullability_of(before), nullability_of(after));
    note(Kind::Doc, column, doc_of(before), doc_of(after));
    note(Kind::Identifier, column, role_in(before_, before), role_in(after_, after));
    if (after.type.is_nested() && after.type.kind == before.type.kind) {
      return compare_siblings(before.type.fields, after.type.fields, column + '.');
    }
    note(Kind::Type, column, to_string(before.type), to_string(after.type));
    if (before.write_default != after.write_default) {
      note(Kind::Default, column, default_of(before), default_of(after));
    }
  }

  static Text role_in(const Schema& schema, const Field& field) {
    return std::ranges::contains(schema.identifier_field_ids, field.id) ? Text("identifier")
                                                                        : Text();
  }

  void note(Kind kind, const std::string& column, Text from, Text to) {
    if (from != to) differences_.push_back({kind, column, std::move(from), std::move(to)});
  }

  const Schema& before_;
  const Schema& after_;
  std::vector<SchemaDifference> differences_;
};

}  // namespace

std::string_view to_string(Kind kind) {
  constexpr std::array<std::string_view, 9> kNames = {"added",   "dropped",     "renamed",
                                                      "type",    "nullability", "doc",
                                                      "default", "moved",       "identifier"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<SchemaDifference> differences_between(const Schema& before, const Schema& after) {
  return Comparison(before, after).run();
}

}  // namespace bergy

#include "ingest/profile.h"

#include <cmath>

#include "ingest/text/json_cells.h"
#include "ingest/values/moment.h"
#include "ingest/values/number.h"
#include "ingest/values/words.h"

namespace bergy::ingest {
namespace {

// Which century does not matter here, so long as its year 00 is a leap year.
constexpr int kAnyCentury = 2000;

NumberProfile profile_of(const Number& number) {
  NumberProfile one{.count = 1,
                    .traits = number.traits,
                    .id_like = (number.traits & Number::IdLike) != 0 ? 1 : 0,
                    .whole_digits = number.whole_digits(),
                    .scale = number.scale()};
  if (one.whole_digits > 18) {
    const std::optional<Int128> whole = to_scaled(number, 0);
    one.fits_long = whole && *whole == static_cast<int64_t>(*whole);
  }
  if (number.count > 15 || std::abs(number.exponent) > 280) {
    const std::optional<double> nearest = to_nearest<double>(number);
    one.fits_double = nearest && keeps_digits(number, *nearest);
  }
  return one;
}

class CellProfiler {
 public:
  CellProfiler(Profile& profile, const Origin& origin) : profile_(profile), origin_(origin) {}

  void add(const Cell& cell, size_t row) {
    row_ = row;
    text_ = without_padding(cell.text());
    if (text_.empty()) return;
    const bool is_number = add_number(cell.kind());
    if (!is_number && add_null_or_infinity(cell.kind())) return;
    ++profile_.values;
    if (is_number || !add_moment()) tally(profile_.not_moments);
    if (!is_number) tally(profile_.not_numbers);
    switch (cell.kind()) {
      case CellKind::Absent:
      case CellKind::Null: break;
      case CellKind::Text: profile_.booleans += scan_boolean(text_, false) ? 1 : 0; break;
      case CellKind::String: ++profile_.json_strings; break;
      case CellKind::Number: ++profile_.json_numbers; break;
      case CellKind::Boolean: ++profile_.booleans; break;
      case CellKind::Object: ++profile_.objects; break;
      case CellKind::Array: ++profile_.arrays; break;
    }
    has_objects |= text_.front() == '{';
    has_arrays |= text_.front() == '[';
  }

  bool has_objects = false;
  bool has_arrays = false;

 private:
  void tally(Tally& counted) const { counted.add(text_, origin_, row_); }

  bool add_null_or_infinity(CellKind kind) {
    const std::optional<double> special = scan_special_number(text_);
    if (special && std::isinf(*special)) {
      ++profile_.infinities;
      ++profile_.values;
      return true;
    }
    profile_.has_nan |= special.has_value();
    if (special && kind == CellKind::Number) ++profile_.json_numbers;
    if (!special && !is_word_for_null(text_)) return false;
    ++profile_.words_for_null;
    return true;
  }

  void add_under(size_t mark, const Number& number, const NumberProfile& one) {
    profile_.numbers[mark].merge(one);
    constexpr int kSuspect = Number::LeadingZero | Number::CodeLike | Number::IdLike;
    if ((number.traits & kSuspect) != 0 || !one.fits_long || !one.fits_double) {
      tally(profile_.code_like);
    }
  }

  bool add_number(CellKind kind) {
    Number number;
    const bool with_point = scan_number(text_, '.', number);
    if (with_point) {
      const NumberProfile one = profile_of(number);
      add_under(Profile::kPoint, number, one);
      if (kind == CellKind::Number || (number.traits & Number::Marked) == 0) {
        profile_.numbers[Profile::kComma].merge(one);
        return true;
      }
    }
    const bool with_comma = scan_number(text_, ',', number);
    if (with_comma) add_under(Profile::kComma, number, profile_of(number));
    if (with_point && with_comma) {
      tally(profile_.with_either);
      profile_.has_either_with_comma |= text_.contains(',');
    } else if (with_point || with_comma) {
      tally(profile_.only_with[with_point ? Profile::kPoint : Profile::kComma]);
    }
    return with_point || with_comma;
  }

  bool add_moment() {
    Moment moment;
    if (!scan_moment(text_, moment)) return false;
    if (moment.order ? !days_of(moment, *moment.order, kAnyCentury) : !add_unordered(moment)) {
      return false;
    }
    MomentProfile& moments = profile_.moments;
    ++moments.count;
    moments.has_time |= moment.has_time;
    moments.has_offset |= moment.offset_seconds.has_value();
    moments.has_nanos |= moment.nanos_of_day % 1000 != 0;
    if (moment.has_short_year) tally(moments.short_years);
    return true;
  }

  bool add_unordered(const Moment& moment) {
    MomentProfile& moments = profile_.moments;
    std::array<std::optional<int32_t>, 3> days;
    for (size_t order = 0; order < days.size(); ++order) {
      days[order] = days_of(moment, static_cast<DateOrder>(order), kAnyCentury);
      if (days[order]) ++moments.fitting[order];
    }
    if (!days[0] && !days[1] && !days[2]) return false;
    tally(moments.unordered);
    if (days[0] && days[1] && days[0] != days[1]) tally(moments.ambiguous);
    if (moment.is_dotted) ++moments.dotted;
    const auto widen = [](MomentProfile::Range& range, int part) {
      range = {std::min(range.least, part), std::max(range.most, part)};
    };
    widen(moments.first_parts, moment.parts[0]);
    widen(moments.last_parts, moment.parts[2]);
    return true;
  }

  Profile& profile_;
  const Origin& origin_;
  std::string_view text_;
  size_t row_ = 0;
};

Profile& only(std::vector<Profile>& profiles) {
  if (profiles.empty()) profiles.emplace_back();
  return profiles.front();
}

void add_members(Profile& profile, const Members& members, const Origin& origin, int depth) {
  std::vector<int64_t> lines;
  for (size_t row = 0; row + 1 < members.offsets.size(); ++row) {
    lines.resize(members.offsets[row + 1], origin.lines[row]);
  }
  profile.add(members.values, {origin.file, lines}, depth + 1);
}

void add_objects(Profile& profile, std::span<const Cell> cells, const Origin& origin, int depth) {
  // Cut, because each key takes a cell for every object.
  constexpr size_t kMostObjects = 1024;
  for (size_t first = 0; first < cells.size(); first += kMostObjects) {
    const size_t count = std::min(kMostObjects, cells.size() - first);
    const Origin part{origin.file, origin.lines.subspan(first, count)};
    Members members = split_json(cells.subspan(first, count), CellKind::Object);
    Profile seen;
    if (const auto columns = profile.members.empty() ? columns_by_key(members) : std::nullopt) {
      for (const CellColumn& column : *columns) {
        seen.fields.emplace_back(column.name).add(column.cells, part, depth + 1);
      }
    } else {
      add_members(only(seen.members), members, part, depth);
    }
    profile.merge(seen);
  }
}

}  // namespace

void Tally::add(std::string_view text, const Origin& origin, size_t row) {
  if (count++ > 0) return;
  first = format_text("{} on line {} of {}", shown(text), origin.lines[row], origin.file);
}

void Tally::merge(const Tally& other) {
  if (count == 0) first = other.first;
  count += other.count;
}

void NumberProfile::merge(const NumberProfile& other) {
  count += other.count;
  traits |= other.traits;
  id_like += other.id_like;
  fits_long &= other.fits_long;
  fits_double &= other.fits_double;
  whole_digits = std::max(whole_digits, other.whole_digits);
  scale = std::max(scale, other.scale);
}

void MomentProfile::merge(const MomentProfile& other) {
  count += other.count;
  has_time |= other.has_time;
  has_offset |= other.has_offset;
  has_nanos |= other.has_nanos;
  short_years.merge(other.short_years);
  unordered.merge(other.unordered);
  for (size_t order = 0; order < fitting.size(); ++order) fitting[order] += other.fitting[order];
  ambiguous.merge(other.ambiguous);
  dotted += other.dotted;
  for (const auto range : {&MomentProfile::first_parts, &MomentProfile::last_parts}) {
    this->*range = {std::min((this->*range).least, (other.*range).least),
                    std::max((this->*range).most, (other.*range).most)};
  }
}

void Profile::add(std::span<const Cell> cells, const Origin& origin, int depth) {
  CellProfiler profiler(*this, origin);
  for (size_t row = 0; row < cells.size(); ++row) profiler.add(cells[row], row);
  if (depth >= kMostJsonDepth) return;
  if (profiler.has_objects) add_objects(*this, cells, origin, depth);
  if (profiler.has_arrays) {
    add_members(only(elements), split_json(cells, CellKind::Array), origin, depth);
  }
}

void Profile::merge(const Profile& other) {
  for (const auto counter :
       {&Profile::values, &Profile::words_for_null, &Profile::json_strings, &Profile::json_numbers,
        &Profile::booleans, &Profile::objects, &Profile::arrays, &Profile::infinities}) {
    this->*counter += other.*counter;
  }
  for (const auto tally :
       {&Profile::with_either, &Profile::code_like, &Profile::not_numbers, &Profile::not_moments}) {
    (this->*tally).merge(other.*tally);
  }
  has_nan |= other.has_nan;
  has_either_with_comma |= other.has_either_with_comma;
  for (const size_t mark : {kPoint, kComma}) {
    numbers[mark].merge(other.numbers[mark]);
    only_with[mark].merge(other.only_with[mark]);
  }
  moments.merge(other.moments);

  for (size_t i = 0; i < other.fields.size(); ++i) {
    const Profile& field = other.fields[i];
    const bool is_in_place = i < fields.size() && fields[i].name == field.name;
    const auto known =
        is_in_place ? fields.begin() + i : std::ranges::find(fields, field.name, &Profile::name);
    known == fields.end() ? fields.push_back(field) : known->merge(field);
  }
  if (!other.elements.empty()) only(elements).merge(other.elements.front());
  if (!other.members.empty()) only(members).merge(other.members.front());
  // The columns of a file have no `values`, and may be any number.
  if (!members.empty() || (values > 0 && fields.size() > kMostJsonKeys)) {
    members = {all_members()};
    fields.clear();
  }
}

const Profile* Profile::find_field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Profile::name);
  return found == fields.end() ? nullptr : &*found;
}

Profile Profile::all_members() const {
  Profile all = members.empty() ? Profile() : members.front();
  for (const Profile& field : fields) all.merge(field);
  return all;
}

Profile profile_rows(const Rows& rows, const std::string& file) {
  Profile profile;
  for (const CellColumn& column : rows.columns) {
    profile.fields.emplace_back(column.name).add(column.cells, {file, rows.lines});
  }
  return profile;
}

}  // namespace bergy::ingest

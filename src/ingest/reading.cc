#include "ingest/reading.h"

#include "format/calendar.h"
#include "ingest/conventions.h"
#include "ingest/names.h"
#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

const Profile& or_blank(const Profile* profile) {
  static const Profile blank;
  return profile != nullptr ? *profile : blank;
}

const Profile& elements_of(const Profile& profile) {
  return or_blank(profile.elements.empty() ? nullptr : &profile.elements.front());
}

bool is_number(TypeKind kind) { return kind >= TypeKind::Int && kind <= TypeKind::Decimal; }

class ReadingMaker {
 public:
  ReadingMaker(Typing typing, const Rules& rules, std::vector<std::string>& notes)
      : typing_(typing), rules_(rules), notes_(notes) {}

  Reading make(const Field& field, const std::string& path, const Profile& own,
               const Profile& all) {
    const TextOptions& options = rules_.options.text;
    Reading reading{.field = field,
                    .path = path,
                    .typing = typing_,
                    .decimal = options.decimal.value_or(0),
                    .order = options.date_order};
    const TypeKind kind = field.type.kind;
    const bool is_inferred = typing_ == Typing::Inferred;
    if (is_number(kind)) {
      reading.decimal = adopt(own.decimal, path).value_or(reading.decimal);
      reading.takes_codes = !is_inferred || (all.numbers.front().traits & Number::CodeLike) != 0;
    } else if (is_date_or_timestamp(kind)) {
      if (const auto order = adopt(own.order, path)) reading.order = order;
      reading.needs_offset = rules_.zone == nullptr && all.moments.has_offset;
      note_assumptions(reading, own.moments);
    } else if (kind == TypeKind::String) {
      reading.is_blank = is_inferred && all.values == 0;
    } else if (kind == TypeKind::Struct) {
      add_fields(reading, own, all);
    } else if (kind == TypeKind::List) {
      add_child(reading, 0, elements_of(own), elements_of(all));
    } else if (kind == TypeKind::Map) {
      add_entries(reading, own, all);
    }
    return reading;
  }

 private:
  template <typename T>
  std::optional<T> adopt(const Choice<T>& choice, const std::string& path) {
    if (choice.doubt) {
      std::string hint = choice.doubt->hint;
      if (typing_ == Typing::Inferred && !path.contains('.')) {
        hint += format_text(" If it is text, pass --type {}.", shown(path + "=string"));
      }
      throw Error(ErrorKind::InvalidArgument,
                  format_text("column {}: {}", shown(path), choice.doubt->reason), {.hint = hint});
    }
    if (!choice.note.empty())
      notes_.push_back(format_text("Column {}: {}", shown(path), choice.note));
    return choice.value;
  }

  void note_assumptions(const Reading& reading, const MomentProfile& moments) {
    if (moments.short_years && !rules_.options.text.years_from) {
      notes_.push_back(format_text(
          "Column {}: years of two digits were read as 1970 to 2039. --years-from moves them.",
          shown(reading.path)));
    }
    const TypeKind kind = reading.field.type.kind;
    if ((kind == TypeKind::TimestampTz || kind == TypeKind::TimestampTzNs) && moments.count > 0 &&
        !reading.needs_offset && rules_.zone == nullptr) {
      notes_.push_back(format_text(
          "Column {}: times without an offset were read as UTC. --timezone names another zone.",
          shown(reading.path)));
    }
  }

  Reading& add_child(Reading& reading, size_t index, const Profile& own, const Profile& all) {
    const Field& field = reading.field.type.fields[index];
    return reading.children.emplace_back(make(field, reading.path + "." + field.name, own, all));
  }

  void add_fields(Reading& reading, const Profile& own, const Profile& all) {
    const std::vector<Field>& fields = reading.field.type.fields;
    const auto matches = match_names(names_of(own.fields), names_of(fields));
    for (size_t i = 0; i < fields.size(); ++i) {
      const auto match = std::ranges::find(matches, i);
      const Profile* source =
          match == matches.end() ? nullptr : &own.fields[match - matches.begin()];
      Reading& child = add_child(reading, i, or_blank(source),
                                 or_blank(source ? all.find_field(source->name) : nullptr));
      if (source != nullptr) child.source = source->name;
    }
    for (size_t i = 0; i < matches.size() && rules_.options.ignore_extra; ++i) {
      if (matches[i]) continue;
      reading.ignored.insert(own.fields[i].name);
      notes_.push_back(format_text("Column {} is not in the table, and was left out.",
                                   shown(reading.path + "." + own.fields[i].name)));
    }
  }

  void add_entries(Reading& reading, const Profile& own, const Profile& all) {
    add_child(reading, 0, or_blank(nullptr), or_blank(nullptr)).is_blank = false;
    Profile entries{.members = {own.all_members()}};
    choose_conventions(entries, 0, rules_.options.text);
    add_child(reading, 1, entries.members.front(), all.all_members());
  }

  Typing typing_;
  const Rules& rules_;
  std::vector<std::string>& notes_;
};

}  // namespace

Rules::Rules(const LoadOptions& load) : options(load) {
  if (load.text.timezone.empty()) return;
  try {
    zone = std::chrono::locate_zone(load.text.timezone);
  } catch (const std::runtime_error&) {
    throw Error(ErrorKind::Usage, format_text("'{}' is not a known time zone", load.text.timezone),
                {.hint = "Give --timezone a name such as Europe/Paris or UTC."});
  }
}

Reading make_reading(const Field& field, const std::string& path, Typing typing, const Profile& own,
                     const Profile& all, const Rules& rules, std::vector<std::string>& notes) {
  return ReadingMaker(typing, rules, notes).make(field, path, own, all);
}

}  // namespace bergy::ingest

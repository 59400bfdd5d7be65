#include "ingest/values/words.h"

#include "base/text.h"
#include "ingest/values/moment.h"
#include "ingest/values/number.h"

namespace bergy::ingest {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == text.size() && equals_ignoring_case(word, text);
  });
}

}  // namespace

bool is_word_for_null(std::string_view text) {
  return text.size() <= 4 &&
         is_one_of(text, {"null", "none", "na", "n/a", "#n/a", "<na>", "nan", "nat", "\\n"});
}

std::optional<bool> scan_boolean(std::string_view text, bool is_lenient) {
  if (is_one_of(text, {"true"})) return true;
  if (is_one_of(text, {"false"})) return false;
  // As spreadsheets write them in German, French, Spanish, Italian, Portuguese and Dutch.
  const auto is_exactly = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::contains(words, text);
  };
  if (is_exactly({"WAHR", "VRAI", "VERDADERO", "VERO", "VERDADEIRO", "WAAR"})) return true;
  if (is_exactly({"FALSCH", "FAUX", "FALSO", "ONWAAR"})) return false;
  if (is_lenient && is_one_of(text, {"t", "yes", "y", "1"})) return true;
  if (is_lenient && is_one_of(text, {"f", "no", "n", "0"})) return false;
  return std::nullopt;
}

bool looks_typed(std::string_view text) {
  Number number;
  Moment moment;
  return scan_number(text, '.', number) || scan_number(text, ',', number) ||
         scan_moment(text, moment) || scan_boolean(text, false).has_value();
}

}  // namespace bergy::ingest

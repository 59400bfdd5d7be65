#include "ingest/names.h"

#include <arrow/compute/api_scalar.h>
#include <arrow/compute/exec.h>

#include "data/arrow_types.h"
#include "ingest/rows.h"
#include "ingest/text/encoding.h"

namespace bergy::ingest {
namespace {

std::string as_written(std::string_view name) { return std::string(name); }

std::string without_gaps(std::string_view name) {
  std::string letters = folded(name);
  std::erase_if(letters, [](char c) { return std::string_view(" _-\t\r\n").contains(c); });
  return letters;
}

}  // namespace

std::string folded(std::string_view name) {
  name = without_padding(name);
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; });
  if (is_ascii || !is_utf8(name)) return to_lower(name);
  initialise_arrow();
  const arrow::compute::Utf8NormalizeOptions form(arrow::compute::Utf8NormalizeOptions::NFKC);
  const arrow::Datum composed = value_or_throw(
      arrow::compute::CallFunction("utf8_normalize", {arrow::Datum(std::string(name))}, &form));
  const arrow::Datum lower = value_or_throw(arrow::compute::CallFunction("utf8_lower", {composed}));
  return std::string(lower.scalar_as<arrow::StringScalar>().view());
}

std::vector<std::optional<size_t>> match_names(std::span<const std::string> names,
                                               std::span<const std::string> known) {
  std::vector<std::optional<size_t>> matches(names.size());
  std::vector<bool> is_taken(known.size());
  for (const auto key_of : {as_written, folded, without_gaps}) {
    std::map<std::string, std::vector<size_t>> candidates;
    for (size_t i = 0; i < known.size(); ++i) {
      if (!is_taken[i]) candidates[key_of(known[i])].push_back(i);
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (matches[i]) continue;
      const auto found = candidates.find(key_of(names[i]));
      if (found == candidates.end() || found->second.size() > 1) continue;
      matches[i] = found->second.front();
      is_taken[*matches[i]] = true;
      candidates.erase(found);
    }
  }
  return matches;
}

std::optional<size_t> match_name(const std::string& name, std::span<const std::string> known) {
  return match_names({&name, 1}, known).front();
}

}  // namespace bergy::ingest

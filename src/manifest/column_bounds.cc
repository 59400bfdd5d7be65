#include "manifest/column_bounds.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "base/overloaded.h"
#include "expr/op.h"

namespace bergy {
namespace {

constexpr unsigned kLengthBits = 32;
constexpr size_t kMostBytes = std::numeric_limits<uint32_t>::max() / 2;

template <typename T>
constexpr uint8_t kAlternative = ValueView(T{}).index();

size_t length_of(const ValueView& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? text->size() : sizeof(Int128);
}

bool is_range(const Bounds& bounds) {
  return bounds.lower.index() != 0 && bounds.lower.index() == bounds.upper.index() &&
         !is_nan(bounds.lower) && !is_nan(bounds.upper) && compare(bounds.lower, bounds.upper) <= 0;
}

}  // namespace

size_t ColumnBounds::memory_bytes() const {
  return sizeof(*this) + (tags_.capacity() * sizeof(Tag)) + (words_.capacity() * sizeof(uint64_t)) +
         bytes_.capacity();
}

void ColumnBounds::pack(const ValueView& value) {
  const auto store = [&](std::string_view bytes) {
    const uint64_t word = (uint64_t{bytes_.size()} << kLengthBits) | bytes.size();
    bytes_ += bytes;
    return word;
  };
  words_.push_back(std::visit(
      Overloaded{[](std::monostate) { return uint64_t{0}; },
                 [](bool truth) { return uint64_t{truth}; },
                 [](int64_t number) { return static_cast<uint64_t>(number); },
                 [](double number) { return std::bit_cast<uint64_t>(number); },
                 [&](Int128 number) {
                   return store(std::string_view(std::bit_cast<std::array<char, 16>>(number)));
                 },
                 [&](std::string_view bytes) { return store(bytes); }},
      value));
}

ValueView ColumnBounds::unpack(uint8_t alternative, uint64_t word) const {
  if (alternative == kAlternative<int64_t>) return static_cast<int64_t>(word);
  if (alternative == kAlternative<std::monostate>) return {};
  if (alternative == kAlternative<double>) return std::bit_cast<double>(word);
  if (alternative == kAlternative<bool>) return word != 0;
  const std::string_view bytes =
      std::string_view(bytes_).substr(word >> kLengthBits, static_cast<uint32_t>(word));
  if (alternative == kAlternative<std::string_view>) return bytes;
  Int128 number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

void ColumnBounds::add(const Bounds& bounds) {
  const bool fits = bytes_.size() + length_of(bounds.lower) + length_of(bounds.upper) < kMostBytes;
  const ValueView lower = fits ? bounds.lower : ValueView();
  const ValueView upper = fits ? bounds.upper : ValueView();
  Tag tag{.may_have_null = bounds.may_have_null,
          .may_have_nan = bounds.may_have_nan,
          .may_have_value = bounds.may_have_value};
  tag.lower = lower.index() & 7U;
  tag.upper = upper.index() & 7U;
  tags_.push_back(tag);
  pack(lower);
  pack(upper);
}

void ColumnBounds::shrink_to_fit() {
  tags_.shrink_to_fit();
  words_.shrink_to_fit();
  bytes_.shrink_to_fit();
}

Bounds ColumnBounds::operator[](size_t index) const {
  const Tag tag = tags_[index];
  return {unpack(tag.lower, words_[2 * index]), unpack(tag.upper, words_[(2 * index) + 1]),
          tag.may_have_null, tag.may_have_nan, tag.may_have_value};
}

ColumnBounds ColumnBounds::envelope() const {
  Bounds all{.may_have_null = false, .may_have_nan = false, .may_have_value = false};
  // Writers disagree on the order of UUIDs.
  bool has_range = column_.type.kind != TypeKind::Uuid;
  for (size_t i = 0; i < size(); ++i) {
    const Bounds one = (*this)[i];
    all.may_have_null |= one.may_have_null;
    all.may_have_nan |= one.may_have_nan;
    if (!one.may_have_value) continue;
    const bool is_first = !std::exchange(all.may_have_value, true);
    has_range = has_range && is_range(one) && (is_first || one.lower.index() == all.lower.index());
    if (!has_range) continue;
    if (is_first || compare(one.lower, all.lower) < 0) all.lower = one.lower;
    if (is_first || compare(one.upper, all.upper) > 0) all.upper = one.upper;
  }
  if (!has_range) all.lower = all.upper = {};
  ColumnBounds result(column_.field_id, column_.type);
  result.add(all);
  return result;
}

}  // namespace bergy

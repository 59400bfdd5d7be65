#include "data/read/key_index.h"

#include <bit>
#include <cmath>

#include <arrow/array.h>

#include "base/error.h"
#include "base/overloaded.h"
#include "data/arrow_status.h"
#include "data/arrow_types.h"
#include "data/row_filter.h"

namespace bergy {
namespace {

constexpr uint64_t kSieveBitsPerKey = 16;
// Integers that differ only in their low bits get neighbouring bits of the sieve, so rows that are
// stored in the order of their keys seldom miss the cache.
constexpr uint64_t kNeighbours = 4096;
// An exact sieve may take as much room as the table that it often replaces.
constexpr uint64_t kExactBitsPerKey = 256;

// A number below `limit`.
uint64_t scatter(uint64_t code, uint64_t limit) {
  __extension__ using Wide = unsigned __int128;
  code *= 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(Wide{(code ^ (code >> 32)) * 0xD6E8FEB86659FD93} * limit >> 64);
}

// No two rows of values give the same bytes.
void append_value(const ValueView& value, std::string& out) {
  const auto raw = [&](const auto& number) {
    out.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  out.push_back(static_cast<char>(value.index()));
  std::visit(Overloaded{
                 [](std::monostate) {},
                 [&](bool flag) { raw(flag); },
                 [&](int64_t number) { raw(number); },
                 [&](double number) { raw(std::isnan(number) ? std::nan("") : number); },
                 [&](Int128 number) { raw(number); },
                 [&](std::string_view bytes) {
                   raw(static_cast<uint32_t>(bytes.size()));
                   out.append(bytes);
                 },
             },
             value);
}

}  // namespace

struct KeyIndex::Keys {
  std::span<const uint64_t> codes;
  std::vector<uint64_t> owned_codes;
  const arrow::Array* nulls = nullptr;  // An integer column, if it has any.
  std::string bytes;
  std::vector<size_t> ends;  // Empty for integers.

  bool is_null(size_t row) const {
    return nulls != nullptr && nulls->IsNull(static_cast<int64_t>(row));
  }
  std::string_view bytes_at(size_t row) const {
    return ends.empty() ? "" : std::string_view(bytes).substr(ends[row], ends[row + 1] - ends[row]);
  }
};

KeyIndex::KeyIndex(std::vector<Type> types, std::span<const std::vector<KeyColumns>> files)
    : types_(std::move(types)), files_(files.size()) {
  const auto type = to_arrow(types_.at(0));
  is_integer_ = types_.size() == 1 && (arrow::is_integer(*type) || arrow::is_temporal(*type));
  uint64_t count = 0;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  for (const KeyColumns& rows : files | std::views::join) {
    count += rows[0]->length();
    if (!is_integer_) continue;
    const Keys keys = encode(rows);
    for (size_t row = 0; row < keys.codes.size(); ++row) {
      if (keys.is_null(row)) continue;
      lowest = std::min(lowest, static_cast<int64_t>(keys.codes[row]));
      highest = std::max(highest, static_cast<int64_t>(keys.codes[row]));
    }
  }
  if (count + files.size() >= kNone) {
    throw Error(
        ErrorKind::Unsupported,
        format_text("{} equality deletes apply to one partition, which is too many", count));
  }

  lowest_ = static_cast<uint64_t>(lowest);
  const uint64_t range = static_cast<uint64_t>(highest) - lowest_;
  sieve_is_exact_ = lowest <= highest && range < count * kExactBitsPerKey;
  sieve_bits_ = (sieve_is_exact_ ? range : count * kSieveBitsPerKey) + 1;
  sieve_.resize((sieve_bits_ + kNeighbours) / 64 + 1);
  if (!sieve_is_exact_ || files.size() > 1) slots_.resize(count + count / 2 + 1);
  for (uint32_t file = 0; file < files.size(); ++file) links_.push_back({file});
  for (uint32_t file = 0; file < files.size(); ++file) {
    for (const KeyColumns& rows : files[file]) insert(encode(rows), file);
  }
}

KeyIndex::Keys KeyIndex::encode(const KeyColumns& rows) const {
  const arrow::Array& first = *rows[0];
  const auto count = static_cast<size_t>(first.length());
  Keys keys{.nulls = is_integer_ && first.null_count() > 0 ? &first : nullptr};
  if (is_integer_ && first.type()->byte_width() == 8) {
    keys.codes = {first.data()->GetValues<uint64_t>(1), count};
    return keys;
  }
  if (is_integer_) {
    keys.owned_codes.assign_range(std::span(first.data()->GetValues<int32_t>(1), count));
  } else {
    keys.ends = {0};
    for (size_t row = 0; row < count; ++row) {
      for (size_t i = 0; i < rows.size(); ++i)
        append_value(view_at(types_[i], *rows[i], static_cast<int64_t>(row)), keys.bytes);
      keys.ends.push_back(keys.bytes.size());
      keys.owned_codes.push_back(std::hash<std::string_view>()(keys.bytes_at(row)));
    }
  }
  keys.codes = keys.owned_codes;
  return keys;
}

uint64_t KeyIndex::bit_of(uint64_t code) const {
  if (sieve_is_exact_) return std::min(code - lowest_, sieve_bits_);
  return scatter(code / kNeighbours, sieve_bits_) + (code % kNeighbours);
}

size_t KeyIndex::first_slot(uint64_t code) const { return scatter(code, slots_.size()); }

// The key's slot, or the free one where it belongs.
size_t KeyIndex::find_slot(uint64_t code, std::string_view bytes) const {
  const auto bytes_of = [&](uint32_t key) {
    return std::string_view(key_bytes_).substr(key_ends_[key], key_ends_[key + 1] - key_ends_[key]);
  };
  for (size_t i = first_slot(code);; i = i + 1 == slots_.size() ? 0 : i + 1) {
    const Slot& slot = slots_[i];
    if (slot.link == kNone || (slot.code == code && (is_integer_ || bytes_of(slot.key) == bytes)))
      return i;
  }
}

void KeyIndex::insert(const Keys& keys, uint32_t file) {
  constexpr size_t kLookAhead = 16;
  for (size_t row = 0; row < keys.codes.size(); ++row) {
    if (keys.is_null(row)) {
      add_link(null_chain_, file);
      continue;
    }
    const uint64_t code = keys.codes[row];
    const uint64_t bit = bit_of(code);
    sieve_[bit / 64] |= uint64_t{1} << (bit % 64);
    if (slots_.empty()) continue;
    if (row + kLookAhead < keys.codes.size())
      __builtin_prefetch(&slots_[first_slot(keys.codes[row + kLookAhead])]);
    Slot& slot = slots_[find_slot(code, keys.bytes_at(row))];
    if (slot.link == kNone && !is_integer_) {
      slot.key = static_cast<uint32_t>(key_ends_.size() - 1);
      key_ends_.push_back(key_bytes_.append(keys.bytes_at(row)).size());
    }
    slot.code = code;
    add_link(slot.link, file);
  }
}

void KeyIndex::add_link(uint32_t& chain, uint32_t file) {
  if (chain == kNone) {
    chain = file;
  } else if (links_[chain].file != file) {
    links_.push_back({file, chain});
    chain = static_cast<uint32_t>(links_.size() - 1);
  }
}

bool KeyIndex::chain_applies(uint32_t chain, const std::vector<bool>& applies) const {
  for (; chain != kNone; chain = links_[chain].next) {
    if (applies[links_[chain].file]) return true;
  }
  return false;
}

// Writes out the rows that pass the sieve, and returns how many. Answers go to a word first, so
// that no load waits on the one before.
size_t KeyIndex::sift(std::span<const uint64_t> codes, size_t first_row, size_t* passed) const {
  size_t count = 0;
  for (size_t first = 0; first < codes.size(); first += 64) {
    uint64_t word = 0;
    for (size_t i = 0; i < std::min<size_t>(64, codes.size() - first); ++i) {
      const uint64_t bit = bit_of(codes[first + i]);
      word |= (sieve_[bit / 64] >> (bit % 64) & 1) << i;
    }
    for (; word != 0; word &= word - 1)
      passed[count++] = first_row + first + std::countr_zero(word);
  }
  return count;
}

void KeyIndex::clear_deleted(const KeyColumns& rows, const std::vector<bool>& applies,
                             uint8_t* keep) const {
  constexpr size_t kRowsAtOnce = 512;
  const Keys keys = encode(rows);
  const auto clear = [&](size_t row) {
    arrow::bit_util::ClearBit(keep, static_cast<int64_t>(row));
  };
  const bool sieve_decides = sieve_is_exact_ && !std::ranges::contains(applies, false);
  if (slots_.empty() && !sieve_decides) return;

  // In passes, so that neither a mispredicted branch nor a cache miss is paid row by row.
  for (size_t first = 0; first < keys.codes.size(); first += kRowsAtOnce) {
    size_t candidates[kRowsAtOnce];
    const size_t count =
        sift(keys.codes.subspan(first, std::min(kRowsAtOnce, keys.codes.size() - first)), first,
             candidates);
    if (!sieve_decides) {
      for (const size_t row : std::span(candidates, count))
        __builtin_prefetch(&slots_[first_slot(keys.codes[row])]);
    }
    for (const size_t row : std::span(candidates, count)) {
      if (keys.is_null(row)) continue;
      if (sieve_decides ||
          chain_applies(slots_[find_slot(keys.codes[row], keys.bytes_at(row))].link, applies))
        clear(row);
    }
  }
  if (keys.nulls == nullptr || !chain_applies(null_chain_, applies)) return;
  for (size_t row = 0; row < keys.codes.size(); ++row) {
    if (keys.is_null(row)) clear(row);
  }
}

Batch KeyIndex::select(const Batch& batch, const KeyColumns& keys) const {
  const auto bits = value_or_throw(arrow::AllocateEmptyBitmap(batch->num_rows()));
  const std::span bytes(bits->mutable_data(), bits->size());
  std::ranges::fill(bytes, 0xff);
  clear_deleted(keys, std::vector(files_, true), bytes.data());
  for (uint8_t& byte : bytes) byte = ~byte;
  return select_rows(batch, std::make_shared<arrow::BooleanArray>(batch->num_rows(), bits));
}

}  // namespace bergy

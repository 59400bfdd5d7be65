#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "format/type.h"

namespace bergy {

// The key columns of some rows.
using KeyColumns = std::vector<std::shared_ptr<arrow::Array>>;

// The keys of several equality delete files in one hash table, so that a row is looked up once
// however many files there are. Null equals null. Safe to use from several threads.
class KeyIndex {
 public:
  // `files[i]` holds the rows of file `i`. Lookups are quickest if later files apply more often.
  KeyIndex(std::vector<Type> types, std::span<const std::vector<KeyColumns>> files);

  // Clears the bit of each row whose key is in a file for which `applies` is true.
  void clear_deleted(const KeyColumns& rows, const std::vector<bool>& applies, uint8_t* keep) const;
  // The rows of `batch` whose `keys` are in any file.
  std::shared_ptr<arrow::RecordBatch> select(const std::shared_ptr<arrow::RecordBatch>& batch,
                                             const KeyColumns& keys) const;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // The files that hold a key form a chain. Link `i` is file `i` alone.
  struct Link {
    uint32_t file = 0;
    uint32_t next = kNone;
  };
  struct Slot {
    uint64_t code = 0;  // An integer key itself, or the hash of any other's bytes.
    uint32_t link = kNone;
    uint32_t key = 0;  // Where in `key_ends_` to find those bytes.
  };
  struct Keys;

  Keys encode(const KeyColumns& rows) const;
  void insert(const Keys& keys, uint32_t file);
  void add_link(uint32_t& chain, uint32_t file);
  bool chain_applies(uint32_t chain, const std::vector<bool>& applies) const;
  uint64_t bit_of(uint64_t code) const;
  size_t sift(std::span<const uint64_t> codes, size_t first_row, size_t* passed) const;
  size_t first_slot(uint64_t code) const;
  size_t find_slot(uint64_t code, std::string_view bytes) const;

  std::vector<Type> types_;
  size_t files_;
  bool is_integer_ = false;  // One column of 32 or 64 bits.

  // Small enough for the cache, and rules out most rows. Exact for integers that lie close
  // together: a bit for each from `lowest_` on, and one that stays clear for all the rest.
  std::vector<uint64_t> sieve_;
  bool sieve_is_exact_ = false;
  uint64_t lowest_ = 0;
  uint64_t sieve_bits_ = 0;

  std::vector<Slot> slots_;  // Empty if one file has an exact sieve.
  std::vector<Link> links_;
  uint32_t null_chain_ = kNone;  // For an integer key.
  std::string key_bytes_;
  std::vector<size_t> key_ends_ = {0};
};

}  // namespace bergy

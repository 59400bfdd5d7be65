#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "expr/bounds.h"
#include "manifest/manifest_reader.h"

namespace bergy {

// One column's bounds in each of a run of files, packed into about 20 bytes a file.
class ColumnBounds {
 public:
  ColumnBounds(int32_t field_id, Type type) : column_{field_id, std::move(type)} {}

  // A test of the column, without constants.
  const Filter::Test& column() const { return column_; }
  size_t size() const { return tags_.size(); }
  size_t memory_bytes() const;

  void add(const Bounds& bounds);
  void shrink_to_fit();
  // Borrows from this list.
  Bounds operator[](size_t index) const;
  // A list of one, which holds for all the files together.
  ColumnBounds envelope() const;

 private:
  struct Tag {
    uint8_t lower : 3;  // Which alternative of `ValueView`.
    uint8_t upper : 3;
    bool may_have_null : 1;
    bool may_have_nan : 1;
    bool may_have_value : 1;
  };

  void pack(const ValueView& value);
  ValueView unpack(uint8_t alternative, uint64_t word) const;

  Filter::Test column_;
  std::vector<Tag> tags_;
  // Two for each file: a value that fits, else its place and length in `bytes_`.
  std::vector<uint64_t> words_;
  std::string bytes_;
};

// `read_manifest`, which also adds the bounds of every entry, selected or not, to `columns`. They
// must cover the selection's filter.
int64_t read_manifest(const TableContext& table, const ManifestFile& manifest,
                      const EntrySelection& selection, std::span<ColumnBounds> columns,
                      const std::function<void(ManifestEntry&&)>& visit);

}  // namespace bergy

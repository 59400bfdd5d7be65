#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/type.h"
#include "io/file_io.h"

namespace bergy {

// A column of a file from outside Iceberg, in the same terms for every format.
struct FooterColumn {
  std::string name;  // "element", "key" and "value" inside lists and maps.
  std::optional<int32_t> field_id;
  // Of a nested type, the kind alone. Nothing for a type that Iceberg's readers would misread.
  std::optional<Type> type;
  std::string stored_type;  // The format's own word for it.
  // A timestamp of the kind that engines use both with a zone and without.
  bool is_any_timestamp = false;
  int index = -1;  // For `Footer::statistics`.
  std::vector<FooterColumn> children;
};

// Of a whole column outside lists and maps. What the footer does not vouch for is absent.
struct FooterStatistics {
  std::optional<int64_t> size_bytes;
  std::optional<int64_t> null_count;  // Nulls of enclosing structs included.
  Value lower;
  Value upper;
};

struct Footer {
  int64_t row_count = 0;
  std::vector<FooterColumn> columns;
  std::vector<int64_t> split_offsets;
  // Bounds come as values of the given type.
  std::function<FooterStatistics(const FooterColumn&, const Type&)> statistics;
};

// These throw `Corrupt` for a file of another format.
Footer read_parquet_footer(std::unique_ptr<InputFile> file);
Footer read_orc_footer(std::unique_ptr<InputFile> file);
// Avro has no footer: this reads the whole file to count its rows.
Footer read_avro_footer(std::unique_ptr<InputFile> file);

}  // namespace bergy

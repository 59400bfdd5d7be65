#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/properties.h"
#include "base/runtime.h"
#include "data/arrow_status.h"
#include "format/schema.h"
#include "io/file_io.h"

namespace bergy {

// What only the format knows about a finished file.
struct EncodedFile {
  std::vector<int64_t> split_offsets;
  std::map<int32_t, int64_t> column_sizes;  // By field id.
};

// Turns batches of `to_arrow(schema)` into the bytes of one file. Each format's library stays in
// the source file of its encoder.
class FileEncoder {
 public:
  virtual ~FileEncoder() = default;

  // Ends a row group where the table's properties say, or before it would outgrow `memory_bytes`.
  virtual void write(const Batch& batch, int64_t memory_bytes) = 0;
  // Ends the row group, after which `size` is exact but for the footer.
  virtual void flush() = 0;
  // An estimate of what the file would measure if it ended now.
  virtual int64_t size() const = 0;
  // Writes the footer. The file is the caller's to close.
  virtual EncodedFile finish() = 0;
};

// All of these outlive the encoder.
struct EncoderContext {
  const Schema& schema;
  const Properties& properties;
  const Properties& file_metadata;  // For the file's own key-value store.
  const Runtime& runtime;
  OutputFile& out;
};

// These refuse by name a column or a property that the format cannot follow.
// `sample` is the first batch, from which encodings are chosen.
std::unique_ptr<FileEncoder> make_parquet_encoder(const EncoderContext& context,
                                                  const Batch& sample);
std::unique_ptr<FileEncoder> make_orc_encoder(const EncoderContext& context, int64_t memory_bytes);
std::unique_ptr<FileEncoder> make_avro_encoder(const EncoderContext& context);

// Each names the key when its value is out of range.
int64_t positive_property(const Properties& properties, std::string_view key, int64_t fallback);
double probability_property(const Properties& properties, std::string_view key, double fallback);
std::optional<int> level_property(const Properties& properties, std::string_view key);
// In lower case. The first of `choices` is the default.
std::string choice_property(const Properties& properties, std::string_view key,
                            const std::vector<std::string>& choices);

}  // namespace bergy

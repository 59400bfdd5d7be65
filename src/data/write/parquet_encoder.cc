#include <cmath>

#include <arrow/io/interfaces.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "data/arrow_types.h"
#include "data/write/file_encoder.h"
#include "data/write/parquet_levels.h"

namespace bergy {
namespace {

using Settings = parquet::WriterProperties::Builder;

constexpr int64_t kBytesWorthReturning = 8 << 20;

class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(OutputFile& out) : out_(&out) {}

  // Parquet's writer finishes its file when destroyed, which after a failure is wasted on storage.
  void abandon() { out_ = nullptr; }

  arrow::Status Write(const void* data, int64_t size) override {
    try {
      if (out_) out_->write({static_cast<const char*>(data), static_cast<size_t>(size)});
    } catch (const Error& error) {
      return to_status(error);
    }
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  OutputFile* out_;
  int64_t position_ = 0;
};

template <typename Work>
decltype(auto) translating_errors(Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const parquet::ParquetStatusException& error) {
    throw_if_failed(error.status());
    throw;
  } catch (const parquet::ParquetException& error) {
    fail(ErrorKind::Internal, "cannot write Parquet: {}", error.what());
  }
}

void choose_compression(Settings& settings, const Properties& properties) {
  constexpr std::string_view kLevel = "write.parquet.compression-level";
  std::string name = choice_property(
      properties, "write.parquet.compression-codec",
      {"zstd", "gzip", "snappy", "lz4", "lz4_raw", "brotli", "uncompressed", "none"});
  // Readers disagree about the framing of Parquet's older LZ4.
  if (name == "lz4") name = "lz4_raw";
  if (name == "none") name = "uncompressed";
  const auto codec = value_or_throw(arrow::util::Codec::GetCompressionType(name));
  settings.compression(codec);
  const std::optional<int> level = level_property(properties, kLevel);
  if (!level || !arrow::util::Codec::SupportsCompressionLevel(codec)) return;
  if (*level < value_or_throw(arrow::util::Codec::MinimumCompressionLevel(codec)) ||
      *level > value_or_throw(arrow::util::Codec::MaximumCompressionLevel(codec))) {
    fail(ErrorKind::InvalidArgument, "property '{}' is {}, which {} lacks", kLevel, *level, name);
  }
  settings.compression_level(*level);
}

parquet::BloomFilterOptions bloom_filter_for(const Properties& properties,
                                             const std::string& column) {
  const double fpp =
      probability_property(properties, "write.parquet.bloom-filter-fpp.column." + column, 0.01);
  const int64_t bytes = std::min<int64_t>(
      positive_property(properties, "write.parquet.bloom-filter-max-bytes", 1 << 20), 128 << 20);
  // How many values that many bytes hold at that rate, with eight bits set for each.
  const auto capacity = std::max<int64_t>(
      1, static_cast<int64_t>(-static_cast<double>(bytes) * std::log(1 - std::pow(fpp, 0.125))));
  const int64_t expected =
      positive_property(properties, "write.parquet.bloom-filter-ndv.column." + column, capacity);
  return {.ndv = std::min(expected, capacity), .fpp = fpp};
}

// A dictionary that is going to overflow costs time and space until it does. Among n of d values,
// about n * n / 2d repeat an earlier one.
bool would_overflow(const arrow::RecordBatch& sample, const ParquetLeaf& leaf, int64_t most_bytes) {
  const Type& type = leaf.field().type;
  if (leaf.path.size() > 1 || type.kind == TypeKind::Variant) return false;
  const ArrayPtr values = sample.column(leaf.path.front().index);
  const int64_t rows = std::min<int64_t>(values->length(), 4096);
  const int64_t width = std::max(1, storage_of(values->type())->byte_width());
  std::vector<size_t> seen(2 * rows + 1);  // Open addressing, with 0 for a free slot.
  int64_t distinct = 0;
  int64_t repeats = 0;
  int64_t bytes = 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (values->IsNull(row)) continue;
    const Value value = value_at(type, *values, row);
    const size_t hash = hash_of(value) * 2 + 1;
    size_t slot = hash % seen.size();
    while (seen[slot] != 0 && seen[slot] != hash) slot = (slot + 1) % seen.size();
    if (std::exchange(seen[slot], hash) == hash) {
      if (++repeats > rows / 16) return false;
      continue;
    }
    const ValueView view = view_of(value);
    const auto* text = std::get_if<std::string_view>(&view);
    bytes += text ? std::ssize(*text) + 4 : width;
    ++distinct;
  }
  return distinct >= 32 && (repeats == 0 || bytes * distinct / (2 * repeats) > most_bytes);
}

std::shared_ptr<parquet::WriterProperties> make_settings(const EncoderContext& context,
                                                         const ParquetSchema& schema,
                                                         const Batch& sample) {
  const Properties& properties = context.properties;
  Settings settings;
  choose_compression(settings, properties);
  const bool is_v1 =
      choice_property(properties, "write.parquet.page-version", {"v1", "v2"}) == "v1";
  const int64_t dictionary_bytes =
      positive_property(properties, "write.parquet.dict-size-bytes", 2 << 20);
  settings
      .data_page_version(is_v1 ? parquet::ParquetDataPageVersion::V1
                               : parquet::ParquetDataPageVersion::V2)
      ->data_pagesize(positive_property(properties, "write.parquet.page-size-bytes", 1 << 20))
      ->max_rows_per_page(positive_property(properties, "write.parquet.page-row-limit", 20'000))
      ->dictionary_pagesize_limit(dictionary_bytes)
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->enable_page_checksum();

  parquet::SchemaDescriptor columns;
  columns.Init(schema.root);
  for (int i = 0; i < columns.num_columns(); ++i) {
    const ParquetLeaf& leaf = schema.leaves[i];
    std::string name;
    for (const auto& step : leaf.path) name += (name.empty() ? "" : ".") + step.field->name;
    const auto is_enabled = [&](std::string_view feature, bool fallback) {
      return boolean_property(
          properties, format_text("write.parquet.{}-enabled.column.{}", feature, name), fallback);
    };
    const auto path = columns.Column(i)->path();
    if (!is_enabled("stats", true)) settings.disable_statistics(path);
    if (!is_enabled("dict-encoding", !would_overflow(*sample, leaf, dictionary_bytes)))
      settings.disable_dictionary(path);
    if (is_enabled("bloom-filter", false) && leaf.field().type.kind != TypeKind::Boolean) {
      settings.enable_bloom_filter(path, bloom_filter_for(properties, name));
    }
  }
  return settings.build();
}

// A row group is built in memory, so that its columns can be encoded side by side.
class ParquetEncoder final : public FileEncoder {
 public:
  ParquetEncoder(const EncoderContext& context, const Batch& sample)
      : runtime_(context.runtime),
        schema_(to_parquet(context.schema)),
        sink_(std::make_shared<Sink>(context.out)),
        row_group_bytes_(positive_property(context.properties, "write.parquet.row-group-size-bytes",
                                           128 << 20)) {
    const auto metadata = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : context.file_metadata) metadata->Append(key, value);
    writer_ = parquet::ParquetFileWriter::Open(sink_, schema_.root,
                                               make_settings(context, schema_, sample), metadata);
  }

  ~ParquetEncoder() override { sink_->abandon(); }

  void write(const Batch& batch, int64_t memory_bytes) override {
    for_each_slice(batch, std::max<int64_t>(1, row_group_bytes_ / 4), [&](const Batch& rows) {
      translating_errors([&] { encode(*rows); });
      // Buffers grow by doubling.
      if (row_group_size() >= row_group_bytes_ || 2 * (compressed_ + raw_) >= memory_bytes) flush();
    });
  }

  void flush() override {
    if (!row_group_) return;
    const int64_t start = position();
    translating_errors([&] { std::exchange(row_group_, nullptr)->Close(); });
    if (raw_ > 0) {
      const auto became = static_cast<double>(position() - start - compressed_);
      compression_ratio_ = std::clamp(became / static_cast<double>(raw_), 0.01, 1.0);
    }
    if (compressed_ >= kBytesWorthReturning) return_free_memory();
    compressed_ = raw_ = 0;
  }

  int64_t size() const override { return position() + row_group_size(); }

  EncodedFile finish() override {
    translating_errors([&] { writer_->Close(); });
    const auto footer = writer_->metadata();
    EncodedFile file;
    for (int group = 0; group < footer->num_row_groups(); ++group) {
      const auto row_group = footer->RowGroup(group);
      for (int i = 0; i < row_group->num_columns(); ++i) {
        const auto chunk = row_group->ColumnChunk(i);
        file.column_sizes[schema_.leaves[i].field().id] += chunk->total_compressed_size();
        if (i > 0) continue;
        file.split_offsets.push_back(chunk->has_dictionary_page() ? chunk->dictionary_page_offset()
                                                                  : chunk->data_page_offset());
      }
    }
    return file;
  }

 private:
  void encode(const arrow::RecordBatch& batch) {
    if (!row_group_) row_group_ = writer_->AppendBufferedRowGroup();
    std::vector<parquet::ColumnWriter*> columns;
    for (int i = 0; i < row_group_->num_columns(); ++i) columns.push_back(row_group_->column(i));
    // The slowest go first, so that none is left to run alone at the end.
    std::vector<size_t> order(columns.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t i) { return columns[i]->total_bytes_written(); });

    for_each_column(runtime_, batch.num_rows(), order.size(), [&](size_t turn) {
      const ShreddedColumn column = shred(batch, schema_.leaves[order[turn]]);
      parquet::ArrowWriteContext context(arrow::default_memory_pool(),
                                         parquet::default_arrow_writer_properties().get());
      throw_if_failed(columns[order[turn]]->WriteArrow(
          column.definitions.data(), column.repetitions.data(), column.length, *column.values,
          &context, column.is_optional));
    });

    const auto waiting = row_group_->estimated_buffered_stats();
    compressed_ =
        row_group_->total_compressed_bytes() + row_group_->total_compressed_bytes_written();
    raw_ = waiting.value_bytes + waiting.dict_bytes + waiting.def_level_bytes +
           waiting.rep_level_bytes;
  }

  int64_t position() const { return *sink_->Tell(); }

  int64_t row_group_size() const {
    return compressed_ + std::llround(static_cast<double>(raw_) * compression_ratio_);
  }

  const Runtime& runtime_;
  ParquetSchema schema_;
  std::shared_ptr<Sink> sink_;
  int64_t row_group_bytes_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* row_group_ = nullptr;
  // The open row group: its finished pages, and the dictionaries and pages still being filled.
  int64_t compressed_ = 0;
  int64_t raw_ = 0;
  double compression_ratio_ = 1;  // What became of `raw_` in the row group before.
};

}  // namespace

std::unique_ptr<FileEncoder> make_parquet_encoder(const EncoderContext& context,
                                                  const Batch& sample) {
  return translating_errors([&] { return std::make_unique<ParquetEncoder>(context, sample); });
}

}  // namespace bergy

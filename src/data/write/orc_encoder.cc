#include <cmath>

#include <orc/OrcFile.hh>

#include "data/write/file_encoder.h"
#include "data/write/orc_columns.h"

namespace bergy {
namespace {

class Sink final : public orc::OutputStream {
 public:
  explicit Sink(OutputFile& out) : out_(out) {}
  uint64_t getLength() const override { return out_.position(); }
  uint64_t getNaturalWriteSize() const override { return 256 << 10; }
  void write(const void* bytes, size_t size) override {
    out_.write({static_cast<const char*>(bytes), size});
  }
  const std::string& getName() const override { return name_; }
  void close() override {}
  void flush() override {}

 private:
  OutputFile& out_;
  std::string name_ = "data file";
};

template <typename Work>
decltype(auto) translating_errors(Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorKind::Internal, "cannot write ORC: {}", error.what());
  }
}

orc::CompressionKind compression_from(const Properties& properties) {
  const std::string name = choice_property(properties, "write.orc.compression-codec",
                                           {"zlib", "zstd", "snappy", "lz4", "none"});
  if (name == "zlib") return orc::CompressionKind_ZLIB;
  if (name == "zstd") return orc::CompressionKind_ZSTD;
  if (name == "snappy") return orc::CompressionKind_SNAPPY;
  return name == "lz4" ? orc::CompressionKind_LZ4 : orc::CompressionKind_NONE;
}

// A name that the file lacks is passed over: delete files have few of the table's columns.
std::set<uint64_t> bloom_filter_columns(const EncoderContext& context, const orc::Type& root) {
  std::set<std::string> ids;
  for (const std::string& name :
       split(text_property(context.properties, "write.orc.bloom.filter.columns"), ',')) {
    const Field* field = context.schema.find(split(trim(name), '.'));
    if (field) ids.insert(std::to_string(field->id));
  }
  std::set<uint64_t> columns;
  for (uint64_t column = 1; !ids.empty() && column <= root.getMaximumColumnId(); ++column) {
    const orc::Type& type = *root.getTypeByColumnId(column);
    if (type.hasAttributeKey("iceberg.id") && ids.contains(type.getAttributeValue("iceberg.id"))) {
      columns.insert(column);
    }
  }
  return columns;
}

class OrcEncoder final : public FileEncoder {
 public:
  OrcEncoder(const EncoderContext& context, int64_t memory_bytes)
      : schema_(context.schema), sink_(context.out), type_(to_orc(schema_)) {
    const Properties& properties = context.properties;
    const bool favours_speed = choice_property(properties, "write.orc.compression-strategy",
                                               {"speed", "compression"}) == "speed";
    orc::WriterOptions options;
    options.setCompression(compression_from(properties))
        .setCompressionStrategy(favours_speed ? orc::CompressionStrategy_SPEED
                                              : orc::CompressionStrategy_COMPRESSION)
        .setStripeSize(
            std::min(positive_property(properties, "write.orc.stripe-size-bytes", 64 << 20),
                     std::max<int64_t>(memory_bytes / 3, 2 << 20)))
        .setDictionaryKeySizeThreshold(0.8)
        .setColumnsUseBloomFilter(bloom_filter_columns(context, *type_))
        .setBloomFilterFPP(probability_property(properties, "write.orc.bloom.filter.fpp", 0.05));
    writer_ = orc::createWriter(*type_, &sink_, options);
    for (const auto& [key, value] : context.file_metadata) writer_->addUserMetadata(key, value);
    stripe_start_ = position();
  }

  void write(const Batch& batch, int64_t /*memory_bytes*/) override {
    translating_errors([&] {
      constexpr int64_t kVectorRows = 4096;
      const auto vector = writer_->createRowBatch(std::min(kVectorRows, batch->num_rows()));
      for (int64_t row = 0; row < batch->num_rows(); row += kVectorRows) {
        const Batch rows = batch->Slice(row, kVectorRows);
        const arrow::ArrayVector borrowed = fill_orc_vector(schema_, *rows, *vector);
        writer_->add(*vector);
        raw_ += byte_size(*rows);
        if (position() > stripe_start_) note_stripe();
      }
    });
  }

  // The library ends a stripe on request only together with a footer, which readers pass over.
  void flush() override {
    if (raw_ == 0) return;
    translating_errors([&] { writer_->writeIntermediateFooter(); });
    note_stripe();
  }

  int64_t size() const override {
    return position() + std::llround(static_cast<double>(raw_) * compression_ratio_);
  }

  EncodedFile finish() override {
    translating_errors([&] { writer_->close(); });
    if (raw_ > 0) note_stripe();
    return {.split_offsets = std::move(stripe_offsets_)};
  }

 private:
  int64_t position() const { return static_cast<int64_t>(sink_.getLength()); }

  void note_stripe() {
    stripe_offsets_.push_back(stripe_start_);
    compression_ratio_ =
        static_cast<double>(position() - stripe_start_) / static_cast<double>(raw_);
    stripe_start_ = position();
    raw_ = 0;
  }

  const Schema& schema_;
  Sink sink_;
  std::unique_ptr<orc::Type> type_;
  std::unique_ptr<orc::Writer> writer_;
  std::vector<int64_t> stripe_offsets_;
  int64_t stripe_start_ = 0;
  int64_t raw_ = 0;               // The rows of the open stripe, as Arrow held them.
  double compression_ratio_ = 1;  // What became of `raw_` in the stripe before.
};

}  // namespace

std::unique_ptr<FileEncoder> make_orc_encoder(const EncoderContext& context, int64_t memory_bytes) {
  return translating_errors([&] { return std::make_unique<OrcEncoder>(context, memory_bytes); });
}

}  // namespace bergy

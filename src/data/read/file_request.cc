#include "data/read/file_request.h"

#include "data/arrow_types.h"

namespace bergy {
namespace {

template <typename Work>
auto naming_file(const DataFile& file, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.within({.file = file.path});
  } catch (const std::exception& error) {
    throw Error(ErrorKind::Corrupt,
                format_text("not a valid {} file: {}", to_string(file.format), error.what()),
                {.file = file.path});
  }
}

std::vector<Split> split_by_format(const FileRequestPtr& request) {
  const DataFile& file = request->file;
  if (file.key_metadata && !file.key_metadata->empty()) refuse_encrypted();
  auto input = request->table.io->open(
      file.path, file.size_bytes > 0 ? std::optional(file.size_bytes) : std::nullopt);
  switch (file.format) {
    case FileFormat::Parquet: return split_parquet(std::move(input), request);
    case FileFormat::Orc: return split_orc(std::move(input), request);
    case FileFormat::Avro: return split_avro(std::move(input), request);
    case FileFormat::Puffin: break;
  }
  fail(ErrorKind::Corrupt, "a {} file is listed as holding rows", to_string(file.format));
}

}  // namespace

std::shared_ptr<const NameMapping> name_mapping_of(const TableMetadata& table) {
  const auto found = table.properties.find(std::string(kNameMappingProperty));
  if (found == table.properties.end()) return nullptr;
  return std::make_shared<const NameMapping>(parse_name_mapping(found->second));
}

std::vector<Split> split_file(const FileRequestPtr& request) {
  initialise_arrow();
  std::vector<Split> splits = naming_file(request->file, [&] { return split_by_format(request); });
  for (Split& split : splits) {
    split.next = [request, next = std::move(split.next)]() mutable {
      request->table.runtime.cancellation->check();
      return naming_file(request->file, std::ref(next));
    };
  }
  return splits;
}

std::move_only_function<Batch()> read_splits(FileRequest request) {
  return [splits = split_file(std::make_shared<const FileRequest>(std::move(request))),
          current = size_t{0}]() mutable -> Batch {
    for (; current < splits.size(); splits[current++] = {}) {
      if (Batch batch = splits[current].next()) return batch;
    }
    return nullptr;
  };
}

void check_row_count(const DataFile& file, int64_t rows_in_file) {
  if (rows_in_file == file.record_count) return;
  fail(ErrorKind::Corrupt, "the file holds {} rows, but its manifest entry says {}", rows_in_file,
       file.record_count);
}

int64_t advance_rows(int64_t& rows, int64_t part_rows) {
  if (part_rows < 0 || part_rows > INT64_MAX - rows)
    fail(ErrorKind::Corrupt, "a part of the file claims {} rows", part_rows);
  return std::exchange(rows, rows + part_rows);
}

void refuse_encrypted() {
  fail(ErrorKind::Unsupported, "the file is encrypted, and Bergy does not read encrypted files");
}

int64_t rows_per_batch(const FileRequest& request, int64_t rows, int64_t bytes) {
  constexpr int64_t kMaxBatchBytes = 16 << 20;
  const int64_t batch_bytes = std::min(kMaxBatchBytes, request.table.runtime.memory_bytes / 16);
  const int64_t row_bytes = std::max<int64_t>(1, bytes / std::max<int64_t>(1, rows));
  return std::max<int64_t>(1, std::min(batch_bytes / row_bytes, request.batch_rows));
}

}  // namespace bergy

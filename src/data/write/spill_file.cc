#include "data/write/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>

namespace bergy {
namespace {

// Precedes each batch, which is an Arrow IPC message.
struct Header {
  int64_t previous_offset = -1;
  int64_t size = 0;
};

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_spill(int code) {
  throw Error(ErrorKind::Io,
              format_text("cannot keep rows in the temporary folder {}: {}", temporary_folder(),
                          std::generic_category().message(code)),
              {.hint = "Set TMPDIR to a folder with room, or allow more memory."});
}

int open_nameless_file() {
  const std::string folder = temporary_folder();
#ifdef O_TMPFILE
  const int nameless = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (nameless >= 0) return nameless;
#endif
  std::string path = folder + "/bergy-spill-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail_spill(errno);
  ::unlink(path.c_str());
  return descriptor;
}

}  // namespace

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void SpillFile::append(Run& run, const arrow::RecordBatch& batch) {
  std::call_once(opened_, [&] { descriptor_ = open_nameless_file(); });
  const auto options = arrow::ipc::IpcWriteOptions::Defaults();
  arrow::ipc::IpcPayload payload;
  throw_if_failed(arrow::ipc::GetRecordBatchPayload(batch, options, &payload));
  const Header header{run.last_offset, arrow::ipc::GetPayloadSize(payload, options)};

  const auto out =
      value_or_throw(arrow::io::BufferOutputStream::Create(int64_t{sizeof header} + header.size));
  int32_t metadata_size = 0;
  throw_if_failed(out->Write(&header, sizeof header));
  throw_if_failed(arrow::ipc::WriteIpcPayload(payload, options, out.get(), &metadata_size));
  const auto bytes = value_or_throw(out->Finish());
  run.last_offset = size_.fetch_add(bytes->size());
  write_at(run.last_offset, bytes->data(), bytes->size());
}

BatchReader SpillFile::read(Run run) const {
  struct Extent {
    int64_t offset;
    int64_t size;
  };
  std::vector<Extent> extents;  // Last first.
  for (int64_t offset = run.last_offset; offset >= 0;) {
    Header header;
    read_at(offset, &header, sizeof header);
    extents.push_back({offset + int64_t{sizeof header}, header.size});
    offset = header.previous_offset;
  }
  return make_reader(schema_, [this, extents = std::move(extents)]() mutable -> Batch {
    if (extents.empty()) return nullptr;
    const Extent extent = extents.back();
    extents.pop_back();
    std::shared_ptr<arrow::Buffer> bytes = value_or_throw(arrow::AllocateBuffer(extent.size));
    read_at(extent.offset, bytes->mutable_data(), extent.size);
    arrow::io::BufferReader in(std::move(bytes));
    const arrow::ipc::DictionaryMemo no_dictionaries;
    return value_or_throw(
        arrow::ipc::ReadRecordBatch(schema_, &no_dictionaries, {.use_threads = false}, &in));
  });
}

void SpillFile::write_at(int64_t offset, const void* bytes, int64_t size) const {
  for (int64_t done = 0; done < size;) {
    const ssize_t count =
        ::pwrite(descriptor_, static_cast<const char*>(bytes) + done, size - done, offset + done);
    if (count < 0 && errno != EINTR) fail_spill(errno);
    done += std::max<ssize_t>(count, 0);
  }
}

void SpillFile::read_at(int64_t offset, void* bytes, int64_t size) const {
  for (int64_t done = 0; done < size;) {
    const ssize_t count =
        ::pread(descriptor_, static_cast<char*>(bytes) + done, size - done, offset + done);
    if (count == 0) fail_spill(EIO);
    if (count < 0 && errno != EINTR) fail_spill(errno);
    done += std::max<ssize_t>(count, 0);
  }
}

}  // namespace bergy

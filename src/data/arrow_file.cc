#include "data/arrow_file.h"

#include <arrow/buffer.h>

#include "data/arrow_status.h"

namespace bergy {
namespace {

class ArrowFile final : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowFile(std::unique_ptr<InputFile> file) : file_(std::move(file)) {}

  // The file is released with this object, since other threads may still be reading it.
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return closed_; }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> GetSize() override {
    try {
      return file_->size();
    } catch (const Error& error) {
      return to_status(error);
    }
  }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t length, bool may_be_short,
                                void* out) override {
    ARROW_ASSIGN_OR_RAISE(length, available(position, length, may_be_short));
    try {
      if (length > 0)
        file_->read_at(position, {static_cast<char*>(out), static_cast<size_t>(length)});
      return length;
    } catch (const Error& error) {
      return to_status(error);
    }
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t length,
                                                       bool may_be_short) override {
    ARROW_ASSIGN_OR_RAISE(length, available(position, length, may_be_short));
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(length));
    ARROW_RETURN_NOT_OK(ReadAt(position, length, false, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t length, void* out) override {
    return ReadAt(position, length, true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t length) override {
    return ReadAt(position, length, true);
  }

  arrow::Result<int64_t> Read(int64_t length, void* out) override {
    ARROW_ASSIGN_OR_RAISE(length, ReadAt(position_, length, true, out));
    position_ += length;
    return length;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, length, true));
    position_ += buffer->size();
    return buffer;
  }

 private:
  // Checked before allocating, because lengths come from the file's own bytes.
  arrow::Result<int64_t> available(int64_t position, int64_t length, bool may_be_short) {
    ARROW_ASSIGN_OR_RAISE(const int64_t size, GetSize());
    if (position < 0 || position > size || length < 0 ||
        (!may_be_short && length > size - position)) {
      return to_status(Error(ErrorKind::Corrupt,
                             format_text("{} bytes at offset {} lie outside a file of {} bytes",
                                         length, position, size)));
    }
    return std::min(length, size - position);
  }

  std::unique_ptr<InputFile> file_;
  int64_t position_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(std::unique_ptr<InputFile> file) {
  return std::make_shared<ArrowFile>(std::move(file));
}

}  // namespace bergy

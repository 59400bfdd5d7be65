#include "data/orc_input.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"

namespace bergy {
namespace {

class OrcInput final : public orc::InputStream {
 public:
  OrcInput(std::unique_ptr<InputFile> file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}

  uint64_t getLength() const override { return file_->size(); }
  uint64_t getNaturalReadSize() const override { return kOrcReadBytes; }
  const std::string& getName() const override { return name_; }
  void read(void* out, uint64_t length, uint64_t offset) override {
    file_->read_at(static_cast<int64_t>(offset), {static_cast<char*>(out), length});
  }

 private:
  std::unique_ptr<InputFile> file_;
  std::string name_;
};

// ORC allocates whatever a file's lengths ask for, and its own pool hands back null when that
// fails.
class CheckedPool final : public orc::MemoryPool {
 public:
  char* malloc(uint64_t size) override {
    constexpr uint64_t kMaxBytes = uint64_t{1} << 31;
    void* block = size <= kMaxBytes ? std::malloc(std::max<uint64_t>(size, 1)) : nullptr;
    if (block == nullptr)
      fail(ErrorKind::Corrupt, "one batch of a column claims to take {} bytes", size);
    return static_cast<char*>(block);
  }
  void free(char* block) override { std::free(block); }
};

}  // namespace

std::unique_ptr<orc::Reader> open_orc(std::unique_ptr<InputFile> file, std::string name) {
  static CheckedPool pool;
  return orc::createReader(std::make_unique<OrcInput>(std::move(file), std::move(name)),
                           orc::ReaderOptions().setMemoryPool(pool));
}

}  // namespace bergy

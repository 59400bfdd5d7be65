#pragma once

#include <memory>
#include <vector>

#include "data/arrow_status.h"
#include "data/write/file_factory.h"

namespace bergy {

class FileCloser;

// Writes the rows of one partition in order, starting a new file at the target size.
class RollingWriter {
 public:
  RollingWriter(FileFactory& files, Partition partition);
  ~RollingWriter();

  // `batch` is of the layout's schema. The open row group stays within `memory_bytes`.
  void write(const Batch& batch, int64_t memory_bytes);
  // Ends the row group, and leaves the file open.
  void release_memory();
  // With a `closer`, the last file is whole only once that has finished.
  std::vector<DataFile> finish(FileCloser* closer = nullptr);

 private:
  struct OpenFile;
  void close_if_full();

  FileFactory& files_;
  Partition partition_;
  std::unique_ptr<OpenFile> file_;
  std::vector<DataFile> closed_;
};

}  // namespace bergy

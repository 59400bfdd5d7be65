#pragma once

#include <memory>

#include <arrow/io/interfaces.h>

#include "io/file_io.h"

namespace bergy {

// `ReadAt` is safe from several threads. The file's errors pass through Arrow inside the status.
std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(std::unique_ptr<InputFile> file);

}  // namespace bergy

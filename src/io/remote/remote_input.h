#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/remote/remote.h"

namespace bergy {

// One GET.
class Download {
 public:
  Download(const std::shared_ptr<Remote>& remote, const std::string& location, ByteRange range,
           int64_t expected_bytes);

  ByteRange range() const { return range_; }
  IoJob& job() { return *job_; }
  const Fetched& wait();

 private:
  ByteRange range_;
  Fetched fetched_;
  std::unique_ptr<IoJob> job_;  // Last, so that it stops before what it fills is destroyed.
};

// The GET that opens a file, not yet started: all of a small file, or else the end at which its
// reader will begin. Its reply tells the true size.
std::shared_ptr<Download> opening_download(const std::shared_ptr<Remote>& remote,
                                           const std::string& location,
                                           std::optional<int64_t> expected_size);

// Waits for `opening`.
std::unique_ptr<InputFile> make_remote_input(std::shared_ptr<Remote> remote, std::string location,
                                             std::shared_ptr<Download> opening);

}  // namespace bergy

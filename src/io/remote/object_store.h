#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "io/file_io.h"
#include "io/prefetch.h"

namespace bergy {

struct Fetched {
  // As much of the range as the file has.
  std::string bytes;
  // Absent if the reply does not show it.
  std::optional<int64_t> file_size;
  // Differs once the file is replaced. Empty if the store does not say.
  std::string version;
};

struct ObjectStatus {
  int64_t size = 0;
  // The `Upload::write_id` that made the file, where the store keeps it.
  std::string write_id;
};

struct ListedPage {
  // Their locations start with the prefix that was asked for.
  std::vector<FileInfo> files;
  // Where the listing goes on, in any order.
  std::vector<std::string> continuations;
};

// A file on its way to a store.
struct Upload {
  std::string location;
  // Stored with the file, so that a writer whose reply was lost can tell its file from a rival's.
  std::string write_id;
  // What `begin_parts` returned.
  std::string session;
};

struct Part {
  int number = 1;
  int64_t offset = 0;
  std::string bytes;
  bool is_last = false;
};

struct StoreTraits {
  // Every part but the last has this size or a multiple of it.
  int64_t part_bytes = int64_t{8} << 20;
  bool takes_parts_in_order = false;
  size_t removals_per_call = 1;
  // False where the user has said that the store cannot.
  bool refuses_to_replace = true;
};

// The requests of one kind of store under one set of properties. Each call retries what fails in
// passing, is safe from any thread, and throws the errors of `FileIO`. An upload may go on through
// another instance, whose credentials are newer.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual StoreTraits traits() const = 0;

  virtual Fetched get(const std::string& location, ByteRange range, const Runtime& runtime) = 0;
  virtual std::optional<ObjectStatus> status(const std::string& location,
                                             const Runtime& runtime) = 0;
  // `prefix` ends in a slash, and `continuation` is empty at first.
  virtual ListedPage list(const std::string& prefix, const std::string& continuation,
                          const Runtime& runtime) = 0;
  // All of one scheme and authority.
  virtual void remove(std::span<const std::string> locations, const Runtime& runtime) = 0;

  // The folders right under `prefix`, or nothing if that is no folder. A probe may leave some out.
  // By default it lists every file below.
  virtual std::optional<std::vector<std::string>> folders_in(const std::string& prefix,
                                                             bool is_probe, const Runtime& runtime);
  // For stores that have folders of their own. The first is false in the others.
  virtual bool make_folder(const std::string& /*folder*/, const Runtime& /*runtime*/) {
    return false;
  }
  virtual void remove_folder(const std::string& /*folder*/, const Runtime& /*runtime*/) {}

  // A file appears whole or not at all, and never replaces another.
  virtual void put(const Upload& upload, const std::string& bytes, const Runtime& runtime) = 0;
  virtual std::string begin_parts(const Upload& upload, const Runtime& runtime) = 0;
  // Returns a receipt for `finish_parts`.
  virtual std::string put_part(const Upload& upload, const Part& part, const Runtime& runtime) = 0;
  virtual void finish_parts(const Upload& upload, std::span<const std::string> receipts,
                            const Runtime& runtime) = 0;
  virtual void abort_parts(const Upload& upload, const Runtime& runtime) = 0;
};

}  // namespace bergy

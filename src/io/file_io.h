#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/properties.h"

namespace bergy {

// Errors name the location: `NotFound`, `AlreadyExists`, `Corrupt` for a read past the end,
// `Unauthenticated`, `Forbidden`, or `Io`.

// Safe to read from several threads.
class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual int64_t size() = 0;
  // Fills all of `out`.
  virtual void read_at(int64_t offset, std::span<char> out) = 0;
  // Says that these bytes will be read soon, so that a remote store can start on them.
  virtual void prefetch(int64_t /*offset*/, int64_t /*length*/) {}
};

// A file that is destroyed before `close` returns is removed.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual int64_t position() const = 0;
  // On return the bytes and the name survive a power cut.
  virtual void close() = 0;
};

struct FileInfo {
  std::string location;
  int64_t size_bytes = 0;
  int64_t modified_ms = 0;
};

// Storage. Locations are opaque: never decoded, never tidied. Safe to call from any thread.
class FileIO {
 public:
  virtual ~FileIO() = default;

  // `expected_size`, where metadata records it, spares a remote store a request.
  virtual std::unique_ptr<InputFile> open(const std::string& location,
                                          std::optional<int64_t> expected_size) = 0;
  // Makes missing folders. Never replaces a file.
  virtual std::unique_ptr<OutputFile> create(const std::string& location) = 0;
  virtual bool exists(const std::string& location) = 0;
  // Every file under `folder`, at any depth, spelled with `folder` as its prefix.
  virtual void list(const std::string& folder,
                    const std::function<void(const FileInfo&)>& visit) = 0;
  // Tries them all before it throws. A missing file is no error.
  virtual void remove(std::span<const std::string> locations) = 0;
  // Says that this file will be opened and read soon. Errors wait for that read.
  virtual void prefetch(const std::string& /*location*/, int64_t /*size*/) {}

  std::string read(const std::string& location, std::optional<int64_t> expected_size = {});
  // Creates, writes and closes.
  void write(const std::string& location, std::string_view bytes);
  // For cleaning up: what cannot be removed stays as an orphan.
  void discard(std::span<const std::string> locations) noexcept;
};

// Serves each location by its scheme, and refuses by name a scheme that it lacks.
std::shared_ptr<FileIO> make_file_io(const Properties& properties = {});

// For a table that was copied: finds what is recorded under `recorded` under `actual` instead.
std::shared_ptr<FileIO> relocate(std::shared_ptr<FileIO> io, std::string recorded,
                                 std::string actual);

}  // namespace bergy

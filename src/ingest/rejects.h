#pragma once

#include <fstream>
#include <span>
#include <string>

#include "ingest/files/input.h"
#include "ingest/rows.h"

namespace bergy::ingest {

// The file that collects bad rows: JSON Lines if its name says so, else CSV. Until `publish`, a
// file of that name stays as it was.
class Rejects {
 public:
  Rejects(std::string path, std::span<const Input> inputs, Random& random);
  Rejects(const Rejects&) = delete;
  Rejects& operator=(const Rejects&) = delete;
  ~Rejects();

  void add(const std::string& file, const BadRow& row);
  void publish();

 private:
  void check_written() const;

  std::string path_;
  std::string draft_;  // Empty for a device or a pipe, which is written in place.
  bool is_json_;
  std::ofstream out_;
};

}  // namespace bergy::ingest

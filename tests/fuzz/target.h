#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// See docs/fuzzing.md.
namespace bergy::fuzz {

struct Target {
  std::string_view name;
  // Throws `Error` to refuse its input. Anything else that it throws is a finding.
  void (*run)(std::string_view input);
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

Target avro_target();
Target manifest_target();
Target metadata_target();
Target puffin_target();
Target variant_target();
Target predicate_target();
Target sql_target();
Target rest_target();

std::span<const Target> all_targets();

// Throws a finding unless `holds`.
void require(bool holds, std::string_view promise, std::string_view detail = "");

// False if `work` refuses its input. An internal error is a finding.
template <typename Work>
bool accepts(Work&& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    require(error.kind() != ErrorKind::Internal, "no input causes an internal error", error.what());
    return false;
  }
}

// For work on what was accepted, or on Bergy's own output, which must not be refused.
template <typename Work>
void must_accept(std::string_view promise, Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    require(false, promise, error.what());
  }
}

// A path is relative to the checkout.
std::string read_file(const std::string& path);
std::vector<std::string> pieces_of(std::string_view text, std::string_view separator);

}  // namespace bergy::fuzz

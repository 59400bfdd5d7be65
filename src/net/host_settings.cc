#include "net/host_settings.h"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"

namespace bergy {
namespace {

std::string read_all(std::FILE* file) {
  std::string text;
  std::array<char, 4096> block{};
  while (const size_t count = std::fread(block.data(), 1, block.size(), file)) {
    text.append(block.data(), count);
  }
  return text;
}

}  // namespace

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::optional<std::string> read_settings_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return std::nullopt;
  std::string text = read_all(file);
  std::ignore = std::fclose(file);
  return text;
}

std::string read_token_file(const std::string& path, std::string_view setting) {
  const std::optional<std::string> text = read_settings_file(path);
  if (!text) fail(ErrorKind::Unauthenticated, "cannot read {}, which {} names", path, setting);
  return std::string(trim(*text));
}

std::optional<std::string> output_of_command(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "re");
  if (pipe == nullptr) return std::nullopt;
  std::string output = read_all(pipe);
  if (pclose(pipe) != 0) return std::nullopt;
  return output;
}

HttpOptions metadata_service_options() {
  using std::chrono::seconds;
  return {.connect_timeout = seconds(1), .idle_timeout = seconds(5), .proxy = ""};
}

}  // namespace bergy

#include "cli/prompt/history_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/secrets.h"
#include "base/text.h"
#include "cli/destination.h"

namespace bergy::cli {
namespace {

namespace fs = std::filesystem;

// A file that has grown past this is cut to half of it.
constexpr off_t kMostBytes = off_t{2} << 20;

// An entry is one line of the file.
std::string encode(std::string_view entry) {
  std::string line;
  for (const char c : entry) {
    if (c == '\\' || c == '\n') line += '\\';
    line += c == '\n' ? 'n' : c;
  }
  return line + '\n';
}

std::string decode(std::string_view line) {
  std::string entry;
  for (size_t at = 0; at < line.size(); ++at) {
    const bool is_escaped = line[at] == '\\' && at + 1 < line.size();
    if (is_escaped) ++at;
    entry += is_escaped && line[at] == 'n' ? '\n' : line[at];
  }
  return entry;
}

fs::path default_path() {
  if (const char* chosen = std::getenv("BERGY_HISTORY")) return chosen;
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return fs::path(state) / "bergy/history";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != 0 ? fs::path(home) / ".local/state/bergy/history" : fs::path();
}

// Empties a file that is too long, and gives the whole lines of its end, to be written back.
std::string cut_if_long(int file, off_t size) {
  if (size <= kMostBytes) return "";
  std::string tail(kMostBytes / 2, '\0');
  const bool is_cut =
      pread(file, tail.data(), tail.size(), size - std::ssize(tail)) == std::ssize(tail) &&
      ftruncate(file, 0) == 0;
  return is_cut ? tail.substr(tail.find('\n') + 1) : "";
}

bool append_privately(int file, const std::string& line) {
  struct stat status{};
  flock(file, LOCK_EX);
  if (fstat(file, &status) != 0) return false;
  if (S_ISREG(status.st_mode) && fchmod(file, S_IRUSR | S_IWUSR) != 0) return false;
  const std::string text = cut_if_long(file, status.st_size) + line;
  return write(file, text.data(), text.size()) == std::ssize(text);
}

}  // namespace

HistoryFile::HistoryFile() : path_(default_path()) {}

std::vector<std::string> HistoryFile::load() const {
  std::vector<std::string> entries;
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) entries.push_back(decode(line));
  if (entries.size() > kHistoryEntries)
    entries.erase(entries.begin(), entries.end() - kHistoryEntries);
  return entries;
}

void HistoryFile::append(std::string_view statements) {
  if (path_.empty() || statements.starts_with(' ')) return;
  if (names_a_secret(statements) || holds_a_secret(statements)) return;
  std::error_code shown_by_open;
  fs::create_directories(path_.parent_path(), shown_by_open);
  const int file = open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 || !append_privately(file, encode(statements))) {
    const std::string reason = std::generic_category().message(errno);
    report(
        format_text("warning: cannot keep the history in '{}': {}. Set BERGY_HISTORY to another "
                    "file, or to nothing.",
                    path_.string(), reason));
    path_.clear();
  }
  if (file >= 0) close(file);
}

}  // namespace bergy::cli

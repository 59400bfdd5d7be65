#include "ingest/files/input.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "io/location.h"
#include "net/url.h"

namespace bergy::ingest {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWildcards = "*?[";

[[noreturn]] void fail_to_read(const std::string& name) {
  fail(ErrorKind::Io, "cannot read {}: {}", name, std::generic_category().message(errno));
}

Input spool_stream(const std::string& name, int descriptor, const Runtime& runtime) {
  return spool(name, [&](std::span<char> out) -> size_t {
    while (true) {
      runtime.cancellation->check();
      pollfd waiting{.fd = descriptor, .events = POLLIN};
      if (::poll(&waiting, 1, 100) <= 0) continue;
      const ssize_t count = ::read(descriptor, out.data(), out.size());
      if (count >= 0) return count;
      if (errno != EINTR && errno != EAGAIN) fail_to_read(name);
    }
  });
}

Input spool_pipe(const std::string& path, const Runtime& runtime) {
  int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) fail_to_read(path);
  const std::unique_ptr<int, void (*)(int*)> closer(&descriptor, [](int* open) { ::close(*open); });
  return spool_stream(path, descriptor, runtime);
}

// Such as `_SUCCESS`, `_temporary` and `.part-0.crc`.
bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
}

// `**` stands for any number of folders.
bool matches(std::span<const std::string> pattern, std::span<const std::string> path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (is_hidden(path.front()) && kWildcards.contains(pattern.front().front())) {
    return pattern.front() == "**" && matches(pattern.subspan(1), path);
  }
  if (pattern.front() == "**") {
    return matches(pattern.subspan(1), path) || matches(pattern, path.subspan(1)) ||
           (pattern.size() == 1 && path.size() == 1);
  }
  return ::fnmatch(pattern.front().c_str(), path.front().c_str(), 0) == 0 &&
         matches(pattern.subspan(1), path.subspan(1));
}

std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps = split(path, '/');
  std::erase(steps, "");
  return steps;
}

class Finder {
 public:
  Finder(std::shared_ptr<FileIO> io, const Runtime& runtime)
      : io_(std::move(io)), runtime_(runtime) {}

  void add(const std::string& argument) {
    if (argument == "-") {
      if (is_new(argument)) found.push_back(spool_stream("standard input", STDIN_FILENO, runtime_));
      return;
    }
    if (const std::string scheme = scheme_of(argument); scheme == "http" || scheme == "https") {
      if (is_new(argument)) found.push_back(download(argument, runtime_));
      return;
    }
    const std::optional<std::string> path = path_of(argument);
    const std::string& name = path ? *path : argument;
    if (path ? add_local(*path) : add_remote(argument)) return;

    const size_t wildcard = name.find_first_of(kWildcards);
    if (wildcard == std::string::npos) {
      fail(ErrorKind::NotFound, "there is no file '{}'", argument);
    }
    const size_t folder_end = name.rfind('/', wildcard) + 1;
    if (!add_matches(name.substr(0, folder_end), steps_of(name.substr(folder_end)), !!path)) {
      fail(ErrorKind::NotFound, "no file matches '{}'", argument);
    }
  }

  std::vector<Input> found;

 private:
  // A name such as `report:2026.csv` is no URI.
  static std::optional<std::string> path_of(const std::string& argument) {
    return argument.contains(":/") ? local_path(argument) : argument;
  }

  bool is_new(const std::string& location) { return seen_.insert(location).second; }

  void add_file(const std::string& name, int64_t size, bool is_local) {
    const std::string location = is_local ? fs::canonical(name).string() : name;
    if (!is_new(location)) return;
    Input& input = found.emplace_back(
        name, size, [io = io_, location, size] { return io->open(location, size); });
    // All of the name counts, since a shell may have expanded the glob.
    for (const std::string& folder : steps_of(name.substr(0, name.rfind('/') + 1))) {
      const size_t equals = folder.find('=');
      if (equals == 0 || equals == std::string::npos) continue;
      const std::string column = percent_decode(folder.substr(0, equals));
      // The innermost wins.
      std::erase_if(input.folder_values, [&](const auto& outer) { return outer.first == column; });
      input.folder_values.emplace_back(column, percent_decode(folder.substr(equals + 1)));
    }
  }

  bool add_local(const std::string& path) {
    std::error_code unknown;
    const fs::file_status status = fs::status(path, unknown);
    if (!fs::exists(status)) return false;
    if (fs::is_regular_file(status)) {
      add_file(path, static_cast<int64_t>(fs::file_size(path)), true);
    } else if (!fs::is_directory(status)) {
      if (is_new(path)) found.push_back(spool_pipe(path, runtime_));
    } else if (!add_matches(join_location(path, ""), {"**"}, true)) {
      fail(ErrorKind::NotFound, "the folder '{}' has no files", path);
    }
    return true;
  }

  bool add_remote(const std::string& location) {
    if (!location.ends_with('/') && !location.contains('*')) {
      try {
        add_file(location, io_->open(location, std::nullopt)->size(), false);
        return true;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
      }
    }
    return !location.contains('*') && add_matches(join_location(location, ""), {"**"}, false);
  }

  // By their paths below `folder`, which is empty or ends with a slash.
  std::map<std::string, int64_t> list(const std::string& folder,
                                      std::span<const std::string> pattern, bool is_local) const {
    std::map<std::string, int64_t> sizes;
    if (!is_local) {
      io_->list(folder, [&](const FileInfo& file) {
        if (!file.location.ends_with('/')) {
          sizes.emplace(file.location.substr(folder.size()), file.size_bytes);
        }
      });
      return sizes;
    }
    const std::string root = folder.empty() ? "./" : folder;
    if (!fs::is_directory(root)) return sizes;
    const bool is_deep = std::ranges::contains(pattern, "**");
    fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink);
    for (; entry != fs::end(entry); ++entry) {
      runtime_.cancellation->check();
      const std::string below = entry->path().string().substr(root.size());
      if (entry->is_regular_file()) sizes.emplace(below, entry->file_size());
      const size_t depth = entry.depth() + 1;
      if (!is_deep &&
          (depth >= pattern.size() || !matches(pattern.first(depth), steps_of(below)))) {
        entry.disable_recursion_pending();
      }
    }
    return sizes;
  }

  bool add_matches(const std::string& folder, const std::vector<std::string>& pattern,
                   bool is_local) {
    bool has_match = false;
    for (const auto& [below, size] : list(folder, pattern, is_local)) {
      const std::vector<std::string> steps = steps_of(below);
      refuse_table(folder, below, pattern);
      if (!matches(pattern, steps)) continue;
      has_match = true;
      add_file(folder + below, size, is_local);
    }
    return has_match;
  }

  // The files under a table include rows that were deleted.
  static void refuse_table(const std::string& folder, std::string_view below,
                           const std::vector<std::string>& pattern) {
    if (pattern.back() != "**") return;
    if (!below.contains("_delta_log/") && !below.ends_with(".metadata.json")) return;
    throw Error(ErrorKind::InvalidArgument,
                format_text("'{}' holds a table, whose files may include deleted rows", folder),
                {.hint = "Export the table's rows, and load those."});
  }

  std::shared_ptr<FileIO> io_;
  const Runtime& runtime_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<Input> find_inputs(std::span<const std::string> arguments,
                               const std::shared_ptr<FileIO>& io, const Runtime& runtime) {
  Finder finder(io, runtime);
  try {
    for (const std::string& argument : arguments) finder.add(argument);
  } catch (const fs::filesystem_error& error) {
    fail(ErrorKind::Io, "cannot read '{}': {}", error.path1().string(), error.code().message());
  }
  return std::move(finder.found);
}

}  // namespace bergy::ingest

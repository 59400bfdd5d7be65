#include "io/folders.h"

#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/uuid.h"
#include "io/local_file_io.h"
#include "io/location.h"
#include "io/remote/remote_file_io.h"

namespace bergy {
namespace {

namespace fs = std::filesystem;

std::string path_of(const std::string& location) { return local_path(location).value_or(""); }

void check(const std::error_code& error, std::string_view action, const std::string& location) {
  const bool is_missing =
      error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
  if (!error || is_missing) return;
  fail(ErrorKind::Io, "cannot {} {}: {}", action, location, error.message());
}

class LocalFolders final : public Folders {
 public:
  bool exists(const std::string& folder) override {
    std::error_code error;
    const bool found = fs::is_directory(path_of(folder), error);
    check(error, "look for", folder);
    return found;
  }

  std::vector<std::string> children(const std::string& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(path_of(folder), error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code gone;
      if (entry->is_directory(gone)) names.push_back(entry->path().filename());
    }
    check(error, "list", folder);
    return names;
  }

  void make(const std::string& folder) override { make_folders(path_of(folder)); }

  void remove(const std::string& folder) override {
    std::error_code error;
    fs::remove_all(path_of(folder), error);
    check(error, "remove", folder);
  }

  // A rename would replace a rival's file, and a link does not.
  void publish(const std::string& location, std::string_view bytes) override {
    const std::string folder = fs::path(path_of(location)).parent_path();
    const std::string draft =
        format_text("{}/.bergy-{}.tmp", folder, random_uuid(*system_random()));
    io_->write(draft, bytes);
    std::error_code error;
    fs::create_hard_link(draft, path_of(location), error);
    ::unlink(draft.c_str());
    if (!error) return sync_folder(folder);
    const bool has_no_links =
        error == std::errc::operation_not_permitted || error == std::errc::not_supported;
    const ErrorKind kind = has_no_links ? ErrorKind::Unsupported : ErrorKind::Io;
    fail(error == std::errc::file_exists ? ErrorKind::AlreadyExists : kind,
         "cannot make {} by a hard link: {}", location, error.message());
  }

 private:
  std::shared_ptr<FileIO> io_ = make_local_file_io();
};

class RemoteFolders final : public Folders {
 public:
  RemoteFolders(const StorageAccess& access, StoreFactory make_store)
      : io_(make_file_io_with(access)),
        remote_(std::make_shared<const StorageAccess>(access), make_store) {}

  bool exists(const std::string& folder) override { return level_of(folder, true).has_value(); }

  std::vector<std::string> children(const std::string& folder) override {
    return level_of(folder, false).value_or(std::vector<std::string>());
  }

  void make(const std::string& folder) override {
    bool is_made = false;
    remote_.ask(folder, [&](ObjectStore& store) {
      is_made = store.make_folder(folder, remote_.runtime());
    });
    if (!is_made) io_->write(join_location(folder, kFolderMarker), "");
  }

  void remove(const std::string& folder) override {
    std::vector<std::string> files;
    io_->list(folder, [&](const FileInfo& file) { files.push_back(file.location); });
    io_->remove(files);
    remote_.ask(folder,
                [&](ObjectStore& store) { store.remove_folder(folder, remote_.runtime()); });
  }

  void publish(const std::string& location, std::string_view bytes) override {
    if (!remote_.store_for(location)->traits().refuses_to_replace) {
      throw Error(ErrorKind::Unsupported, "this store cannot create a file only if it is absent",
                  {.hint = "Two commits could overwrite each other. Use another kind of catalog."});
    }
    io_->write(location, bytes);
  }

 private:
  std::optional<std::vector<std::string>> level_of(const std::string& folder, bool is_probe) {
    std::optional<std::vector<std::string>> names;
    remote_.ask(folder, [&](ObjectStore& store) {
      names = store.folders_in(join_location(folder, ""), is_probe, remote_.runtime());
    });
    return names;
  }

  std::shared_ptr<FileIO> io_;
  Remote remote_;
};

}  // namespace

std::unique_ptr<Folders> make_folders_at(const std::string& location, const StorageAccess& access) {
  if (local_path(location)) return std::make_unique<LocalFolders>();
  const StoreFactory make_store = store_factory_for(scheme_of(location));
  if (make_store == nullptr) {
    fail(ErrorKind::Unsupported, "'{}:' storage is not supported", scheme_of(location));
  }
  return std::make_unique<RemoteFolders>(access, make_store);
}

}  // namespace bergy

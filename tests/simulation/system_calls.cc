// The system calls of the product's local storage, on the simulated disk. The linker sends them
// here; see CMakeLists.txt.

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <set>

#include "simulation/checker.h"
#include "simulation/disk.h"
#include "simulation/world.h"

using namespace bergy::simulation;

namespace {

// Far above any real one.
constexpr int kFirstDescriptor = 1 << 28;

// A folder that is being read.
struct Listing {
  Disk::NodePtr folder;
  dirent last{};
};
std::set<const void*> listings;

Disk& disk() { return *world().disk; }
bool is_simulated(std::string_view path) { return path.starts_with(kMountPoint); }
bool is_simulated(int descriptor) { return descriptor >= kFirstDescriptor; }
Disk::Node& node_of(int descriptor) {
  return *disk().descriptors.at(descriptor - kFirstDescriptor);
}

int result_of(int error) {
  errno = error;
  return error == 0 ? 0 : -1;
}

// False, with `errno` set, if the call is to fail.
bool proceeds(std::string_view call, std::string_view path = "") {
  const bool is_running = step(call, path);
  if (is_running && !strikes(Fault::Disk)) return true;
  if (is_running) trace("! the disk fails to {} {}", call, path);
  errno = EIO;
  return false;
}

int describe(const Disk::Node* node, struct stat* status) {
  if (node == nullptr) return result_of(ENOENT);
  *status = {};
  status->st_mode = node->is_folder ? S_IFDIR : S_IFREG;
  status->st_size = std::ssize(node->bytes);
  status->st_mtim = {node->modified_ms / 1000, node->modified_ms % 1000 * 1'000'000};
  return 0;
}

int describe(const char* path, struct stat* status) {
  return proceeds("look at", path) ? describe(disk().find(path).get(), status) : -1;
}

}  // namespace

extern "C" {

decltype(open) __real_open;
decltype(close) __real_close;
decltype(write) __real_write;
decltype(pread) __real_pread;
decltype(fsync) __real_fsync;
decltype(fstat) __real_fstat;
decltype(stat) __real_stat;
decltype(lstat) __real_lstat;
decltype(access) __real_access;
decltype(mkdir) __real_mkdir;
decltype(unlink) __real_unlink;
decltype(opendir) __real_opendir;
decltype(readdir) __real_readdir;
decltype(closedir) __real_closedir;

int __wrap_open(const char* path, int flags, ...) {
  // No seed is to wait for a real sync of the folder above the disk.
  if (is_in_fiber() && std::string_view(path) == "/") return result_of(EACCES);
  if (!is_simulated(path)) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return __real_open(path, flags, mode);
  }
  const bool creates = (flags & O_CREAT) != 0;
  if (!proceeds(creates ? "create" : "open", path)) return -1;
  if (creates && result_of(disk().make(path, false)) != 0) return -1;
  Disk::NodePtr node = disk().find(path);
  if (!node) return result_of(ENOENT);
  disk().descriptors.push_back(std::move(node));
  return kFirstDescriptor + static_cast<int>(disk().descriptors.size()) - 1;
}

int __wrap_close(int descriptor) {
  if (!is_simulated(descriptor)) return __real_close(descriptor);
  disk().descriptors.at(descriptor - kFirstDescriptor).reset();
  return 0;
}

ssize_t __wrap_write(int descriptor, const void* bytes, size_t count) {
  if (!is_simulated(descriptor)) return __real_write(descriptor, bytes, count);
  if (!proceeds("write")) return -1;
  // The next step decides whether the rest follows, or the file is left torn.
  if (count > 1 && running_process() && chance().one_in(4)) count = chance().between(1, count);
  node_of(descriptor).bytes.append(static_cast<const char*>(bytes), count);
  node_of(descriptor).modified_ms = true_time_ms();
  return static_cast<ssize_t>(count);
}

ssize_t __wrap_pread(int descriptor, void* out, size_t count, off_t offset) {
  if (!is_simulated(descriptor)) return __real_pread(descriptor, out, count, offset);
  if (!proceeds("read")) return -1;
  const std::string& bytes = node_of(descriptor).bytes;
  if (offset >= std::ssize(bytes)) return 0;
  return static_cast<ssize_t>(bytes.copy(static_cast<char*>(out), count, offset));
}

int __wrap_fsync(int descriptor) {
  if (!is_simulated(descriptor)) return __real_fsync(descriptor);
  Disk::Node& node = node_of(descriptor);
  if (!proceeds(node.is_folder ? "sync the folder" : "sync the file")) {
    if (is_alive()) node.has_lost_pages = true;
    return -1;
  }
  node.sync();
  return 0;
}

int __wrap_fstat(int descriptor, struct stat* status) {
  return is_simulated(descriptor) ? describe(&node_of(descriptor), status)
                                  : __real_fstat(descriptor, status);
}

int __wrap_stat(const char* path, struct stat* status) {
  return is_simulated(path) ? describe(path, status) : __real_stat(path, status);
}

int __wrap_lstat(const char* path, struct stat* status) {
  return is_simulated(path) ? describe(path, status) : __real_lstat(path, status);
}

int __wrap_access(const char* path, int mode) {
  if (!is_simulated(path)) return __real_access(path, mode);
  return step("look for", path) ? result_of(disk().find(path) ? 0 : ENOENT)
                                : result_of(path == kMountPoint ? 0 : EIO);
}

int __wrap_mkdir(const char* path, mode_t mode) {
  if (!is_simulated(path)) return __real_mkdir(path, mode);
  if (!proceeds("make the folder", path)) return -1;
  const int error = disk().make(path, true);
  // Others are to find the folder before its name is synced.
  if (running_process() && chance().one_in(4)) sleep_us(chance().below(50 * kMillisecond));
  return result_of(error);
}

int __wrap_unlink(const char* path) {
  if (!is_simulated(path)) return __real_unlink(path);
  if (!proceeds("remove", path)) return -1;
  world().checker->check_removal(path);
  return result_of(disk().unlink(path));
}

DIR* __wrap_opendir(const char* path) {
  if (!is_simulated(path)) return __real_opendir(path);
  if (!proceeds("list", path)) return nullptr;
  Disk::NodePtr folder = disk().find(path);
  errno = ENOENT;
  if (!folder) return nullptr;
  auto* listing = new Listing(std::move(folder));
  listings.insert(listing);
  return reinterpret_cast<DIR*>(listing);
}

dirent* __wrap_readdir(DIR* stream) {
  if (!listings.contains(stream)) return __real_readdir(stream);
  auto& [folder, last] = *reinterpret_cast<Listing*>(stream);
  const auto next = folder->entries.upper_bound(std::string_view(last.d_name));
  if (next == folder->entries.end()) return nullptr;
  last.d_name[next->first.copy(last.d_name, sizeof last.d_name - 1)] = '\0';
  return &last;
}

int __wrap_closedir(DIR* stream) {
  if (listings.erase(stream) == 0) return __real_closedir(stream);
  delete reinterpret_cast<Listing*>(stream);
  return 0;
}

}  // extern "C"

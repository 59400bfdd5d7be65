#include "io/remote/remote_input.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace bergy {
namespace {

// Up to here, all of a file takes less time than its footer and then its columns.
constexpr int64_t kSmallFileBytes = int64_t{2} << 20;
constexpr int64_t kFooterBytes = int64_t{256} << 10;

class RemoteInput final : public InputFile {
 public:
  RemoteInput(std::shared_ptr<Remote> remote, std::string location,
              std::shared_ptr<Download> opening)
      : remote_(std::move(remote)),
        location_(std::move(location)),
        opening_(std::move(opening)),
        opened_(opening_->wait()),
        size_(opened_.file_size ? *opened_.file_size : ask_size()) {}

  int64_t size() override { return size_; }

  void read_at(int64_t offset, std::span<char> out) override {
    const ByteRange wanted{offset, std::ssize(out)};
    if (offset < 0 || wanted.length > size() - offset) {
      fail(ErrorKind::Corrupt, "{} bytes at offset {} lie outside {}, which has {}", wanted.length,
           offset, location_, size());
    }
    std::vector<Source> sources = claim(wanted);
    // This thread fetches the first itself.
    for (size_t i = 1; i < sources.size(); ++i) {
      if (sources[i].is_new) sources[i].download->job().start();
    }
    for (Source& source : sources) {
      const Fetched& fetched = source.download->wait();
      const int64_t skipped = source.part.offset - source.download->range().offset;
      if (fetched.file_size.value_or(size_) != size_ ||
          (!opened_.version.empty() && fetched.version != opened_.version) ||
          skipped + source.part.length > std::ssize(fetched.bytes)) {
        fail(ErrorKind::Io, "{} was replaced while it was being read", location_);
      }
      fetched.bytes.copy(out.data() + (source.part.offset - offset), source.part.length, skipped);
      source.download.reset();
    }
  }

  void prefetch(int64_t offset, int64_t length) override {
    if (offset < 0 || length <= 0 || offset >= size()) return;
    const int64_t end = offset + std::min(length, size() - offset);
    const std::scoped_lock lock(mutex_);
    while (offset < end) {
      const Source source = find_source({offset, end - offset});
      offset = source.part.end();
      if (source.is_new) {
        ahead_.emplace(source.part.offset, Ahead{source.download, source.part.length});
        source.download->job().start();
      } else if (source.download != opening_) {
        Ahead& ahead = ahead_.at(source.download->range().offset);
        if (!std::exchange(ahead.has_inner_hints, true)) ahead.unread = 0;
        ahead.unread += source.part.length;
      }
    }
  }

 private:
  // A prefetch, which is dropped once it has served the bytes that were announced: all of its own,
  // or those of the later hints that lie inside it.
  struct Ahead {
    std::shared_ptr<Download> download;
    int64_t unread = 0;
    bool has_inner_hints = false;
  };

  struct Source {
    std::shared_ptr<Download> download;
    ByteRange part;
    bool is_new = false;
  };

  int64_t ask_size() const {
    std::optional<ObjectStatus> status;
    remote_->ask(location_,
                 [&](ObjectStore& store) { status = store.status(location_, remote_->runtime()); });
    if (!status) fail(ErrorKind::NotFound, "{} was removed while it was being read", location_);
    return status->size;
  }

  // What serves the start of `wanted`, and how much of it.
  Source find_source(ByteRange wanted) const {
    const auto serve = [&](const std::shared_ptr<Download>& download) {
      const int64_t end = std::min(wanted.end(), download->range().end());
      return Source{download, {wanted.offset, end - wanted.offset}};
    };
    const auto after = ahead_.upper_bound(wanted.offset);
    if (after != ahead_.begin() &&
        std::prev(after)->second.download->range().end() > wanted.offset) {
      return serve(std::prev(after)->second.download);
    }
    const ByteRange opened = opening_->range();
    if (opened.offset <= wanted.offset && wanted.offset < opened.end()) return serve(opening_);

    int64_t end = wanted.offset + std::min(wanted.length, kMaxRequestBytes);
    if (after != ahead_.end()) end = std::min(end, after->first);
    if (opened.offset > wanted.offset) end = std::min(end, opened.offset);
    const ByteRange part{wanted.offset, end - wanted.offset};
    return {std::make_shared<Download>(remote_, location_, part, part.length), part, true};
  }

  std::vector<Source> claim(ByteRange wanted) {
    std::vector<Source> sources;
    const std::scoped_lock lock(mutex_);
    for (int64_t offset = wanted.offset; offset < wanted.end();
         offset = sources.back().part.end()) {
      const Source& source = sources.emplace_back(find_source({offset, wanted.end() - offset}));
      if (source.is_new || source.download == opening_) continue;
      const auto ahead = ahead_.find(source.download->range().offset);
      ahead->second.unread -= source.part.length;
      if (ahead->second.unread <= 0) ahead_.erase(ahead);
    }
    return sources;
  }

  std::shared_ptr<Remote> remote_;
  std::string location_;
  std::shared_ptr<Download> opening_;
  const Fetched& opened_;
  int64_t size_;
  std::mutex mutex_;
  // By offset. They overlap neither each other nor the opening.
  std::map<int64_t, Ahead> ahead_;
};

}  // namespace

Download::Download(const std::shared_ptr<Remote>& remote, const std::string& location,
                   ByteRange range, int64_t expected_bytes)
    : range_(range),
      job_(remote->make_read_job(expected_bytes, [this, remote, location](const Runtime& runtime) {
        remote->ask(location,
                    [&](ObjectStore& store) { fetched_ = store.get(location, range_, runtime); });
      })) {}

const Fetched& Download::wait() {
  job_->wait();
  return fetched_;
}

std::shared_ptr<Download> opening_download(const std::shared_ptr<Remote>& remote,
                                           const std::string& location,
                                           std::optional<int64_t> expected_size) {
  constexpr int64_t kMaxPlausibleBytes = int64_t{1} << 50;
  const int64_t size = expected_size.value_or(0);
  // Each range reaches past the expected end, because recorded sizes are sometimes too small.
  if (size <= 0 || size > kMaxPlausibleBytes || location.ends_with(".avro")) {
    return std::make_shared<Download>(
        remote, location, ByteRange{0, kMaxRequestBytes},
        size > 0 ? std::min(size, kMaxRequestBytes) : kSmallFileBytes);
  }
  const int64_t bytes = size <= kSmallFileBytes ? size : kFooterBytes;
  return std::make_shared<Download>(remote, location, ByteRange{size - bytes, bytes + kFooterBytes},
                                    bytes);
}

std::unique_ptr<InputFile> make_remote_input(std::shared_ptr<Remote> remote, std::string location,
                                             std::shared_ptr<Download> opening) {
  return std::make_unique<RemoteInput>(std::move(remote), std::move(location), std::move(opening));
}

}  // namespace bergy

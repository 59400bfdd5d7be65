#include "base/error.h"
#include "ingest/files/input.h"
#include "io/location.h"
#include "net/retry.h"
#include "net/url.h"

namespace bergy::ingest {
namespace {

constexpr int64_t kPartBytes = 16 << 20;
// From a server that sends no parts, since a reply is held in memory.
constexpr int64_t kMostReplyBytes = 128 << 20;
constexpr int kMostRedirects = 5;

class Download {
 public:
  Download(std::string url, std::string name, const Runtime& runtime)
      : url_(std::move(url)), name_(std::move(name)), runtime_(runtime) {}

  size_t read(std::span<char> out) {
    if (taken_ == part_.size() && received_ != size_) fetch_part();
    const size_t count = part_.copy(out.data(), out.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  [[noreturn]] void refuse(ErrorKind kind, std::string_view reason) const {
    throw Error(kind, format_text("cannot download {}: {}", name_, reason),
                {.hint = "Check the address, or fetch the file with another tool and load that."});
  }

  std::string redirected(const std::string& location) const {
    const Url from = Url::parse(url_);
    if (location.starts_with("//")) return from.scheme + ":" + location;
    if (location.starts_with('/')) return from.origin() + location;
    const std::string scheme = scheme_of(location);
    if (scheme.empty()) {
      return from.origin() + from.path.substr(0, from.path.rfind('/')) + "/" + location;
    }
    if (scheme != "https" && scheme != from.scheme) {
      refuse(ErrorKind::Io, "it redirects to a less safe kind of address");
    }
    return location;
  }

  HttpResponse get() {
    const std::string range = format_text("bytes={}-{}", received_, received_ + kPartBytes - 1);
    for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
      HttpResponse reply = with_retries({}, runtime_, [&] {
        return client_.send({.url = url_, .headers = {{"Range", range}}},
                            runtime_.cancellation.get());
      });
      runtime_.cancellation->check();
      if (!reply.answered()) refuse(ErrorKind::Io, reply.failure);
      const std::optional<std::string> location = reply.headers.find("Location");
      if (reply.status / 100 != 3 || !location) return reply;
      url_ = redirected(*location);
    }
    refuse(ErrorKind::Io, "it redirects too often");
  }

  void fetch_part() {
    HttpResponse reply = get();
    if (reply.status == 416 && received_ == 0) reply = {.status = 200};
    if (reply.status != 200 && reply.status != 206) {
      refuse(reply.status == 404 ? ErrorKind::NotFound : ErrorKind::Io,
             format_text("the server answered {}", reply.status));
    }
    const std::string range = reply.headers.find("Content-Range").value_or("");
    const int64_t length = std::ssize(reply.body);
    const std::optional<int64_t> size =
        reply.status == 200 ? length : parse_integer(range.substr(range.rfind('/') + 1));
    const std::string version =
        reply.headers.find("ETag").value_or("") + reply.headers.find("Last-Modified").value_or("");
    if (size_ && (size != size_ || version != version_)) {
      refuse(ErrorKind::Io, "it changed meanwhile");
    }
    const bool is_next =
        reply.status == 200
            ? received_ == 0
            : range.starts_with(format_text("bytes {}-{}/", received_, received_ + length - 1));
    if (!size || !is_next) refuse(ErrorKind::Io, "the server sent another part than was asked for");
    size_ = size;
    version_ = version;
    received_ += length;
    part_ = std::move(reply.body);
    taken_ = 0;
  }

  std::string url_;
  std::string name_;
  const Runtime& runtime_;
  HttpClient client_{HttpOptions{.accept_gzip = false, .max_reply_bytes = kMostReplyBytes}};
  std::optional<int64_t> size_;
  std::string version_;
  int64_t received_ = 0;
  std::string part_;
  size_t taken_ = 0;
};

}  // namespace

Input download(const std::string& url, const Runtime& runtime) {
  const Url parts = Url::parse(url);
  const std::string name = parts.origin() + parts.path;
  Download source(url, name, runtime);
  return spool(name, [&](std::span<char> out) { return source.read(out); });
}

}  // namespace bergy::ingest

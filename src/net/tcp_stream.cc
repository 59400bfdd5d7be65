#include "net/tcp_stream.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace bergy {
namespace {

[[noreturn]] void refuse(int code) {
  const bool timed_out = code == EAGAIN || code == EINPROGRESS;
  fail(ErrorKind::Io, "{}", std::generic_category().message(timed_out ? ETIMEDOUT : code));
}

}  // namespace

TcpStream::TcpStream(const std::string& host, const std::string& port,
                     std::chrono::milliseconds timeout) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = ::getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); code != 0) {
    fail(ErrorKind::Io, "{}", ::gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  const timeval limit{.tv_sec = timeout.count() / 1000, .tv_usec = timeout.count() % 1000 * 1000};
  int code = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    descriptor_ = ::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
      ::setsockopt(descriptor_, SOL_SOCKET, option, &limit, sizeof limit);
    }
    if (::connect(descriptor_, address->ai_addr, address->ai_addrlen) == 0) return;
    code = errno;
    ::close(descriptor_);
  }
  refuse(code);
}

TcpStream::~TcpStream() { ::close(descriptor_); }

bool TcpStream::is_idle() const {
  pollfd events{.fd = descriptor_, .events = POLLIN};
  return taken_ == held_ && ::poll(&events, 1, 0) == 0;
}

void TcpStream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) refuse(errno);
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void TcpStream::read(std::span<char> out) {
  constexpr size_t kBufferBytes = 64 << 10;
  while (!out.empty()) {
    if (taken_ == held_) {
      buffer_.resize(kBufferBytes);
      const ssize_t count = ::recv(descriptor_, buffer_.data(), buffer_.size(), 0);
      const int code = count == 0 ? ECONNRESET : errno;
      held_ = std::max<ssize_t>(count, 0);
      taken_ = 0;
      if (count <= 0 && code != EINTR) refuse(code);
    }
    const size_t copied = buffer_.copy(out.data(), std::min(out.size(), held_ - taken_), taken_);
    taken_ += copied;
    out = out.subspan(copied);
  }
}

}  // namespace bergy

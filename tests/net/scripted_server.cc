#include "net/scripted_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/error.h"

namespace bergy::test {
namespace {

bool is_whole(const std::string& request) {
  const size_t head = request.find("\r\n\r\n");
  if (head == std::string::npos) return false;
  constexpr std::string_view kLength = "Content-Length: ";
  const size_t length = request.find(kLength);
  return length > head ||
         request.size() >= head + 4 + std::stoul(request.substr(length + kLength.size()));
}

}  // namespace

ScriptedServer::ScriptedServer(Script script)
    : script_(std::move(script)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, any, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, any, &size) != 0) {
    fail(ErrorKind::Io, "cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] {
    while (wait_for(listener_)) {
      const int connection = accept(listener_, nullptr, nullptr);
      ++connections_;
      serve(connection);
      close(connection);
    }
  });
}

ScriptedServer::~ScriptedServer() {
  stop();
  close(listener_);
}

void ScriptedServer::stop() {
  if (stopped_.exchange(true)) return;
  thread_.join();
  close(listener_);
  listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::ignore = bind(listener_, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

std::vector<std::string> ScriptedServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

bool ScriptedServer::wait_for(int socket) const {
  for (pollfd waiting{.fd = socket, .events = POLLIN}; !stopped_;) {
    if (poll(&waiting, 1, 5) > 0) return true;
  }
  return false;
}

void ScriptedServer::serve(int connection) {
  std::string request;
  std::array<char, 4096> block{};
  while (wait_for(connection)) {
    const ssize_t count = read(connection, block.data(), block.size());
    if (count <= 0) return;
    request.append(block.data(), count);
    if (!is_whole(request)) continue;
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(request);
    }
    const std::optional<std::string> reply = script_(std::exchange(request, {}));
    if (!reply) return;
    send(connection, reply->data(), reply->size(), MSG_NOSIGNAL);
  }
}

std::string http_reply(int status, const std::string& body, const std::string& headers) {
  return format_text("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

}  // namespace bergy::test

#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace bergy::test {

// An HTTP server on loopback that serves one connection at a time.
class ScriptedServer {
 public:
  // Gives the bytes to send for a request as it arrived, or nothing to close the connection.
  using Script = std::function<std::optional<std::string>(const std::string& request)>;

  explicit ScriptedServer(Script script);
  ~ScriptedServer();

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }
  int connections() const { return connections_; }
  std::vector<std::string> requests() const;
  // Keeps the port, but refuses connections from now on.
  void stop();

 private:
  void serve(int connection);
  bool wait_for(int socket) const;

  Script script_;
  int listener_;
  int port_ = 0;
  std::atomic<int> connections_ = 0;
  std::atomic<bool> stopped_ = false;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

// `headers` are whole lines.
std::string http_reply(int status, const std::string& body = "", const std::string& headers = "");

}  // namespace bergy::test

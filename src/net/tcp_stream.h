#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

namespace bergy {

// One TCP connection, for a protocol other than HTTP. Failures throw `Io`.
class TcpStream {
 public:
  // `timeout` bounds the connecting, and each later wait for bytes to move.
  TcpStream(const std::string& host, const std::string& port, std::chrono::milliseconds timeout);
  ~TcpStream();
  TcpStream(const TcpStream&) = delete;
  TcpStream& operator=(const TcpStream&) = delete;

  // Whether the peer has neither closed it nor sent what nobody asked for.
  bool is_idle() const;
  void write(std::string_view bytes);
  // Fills all of `out`.
  void read(std::span<char> out);

 private:
  int descriptor_ = -1;
  std::string buffer_;
  size_t held_ = 0;
  size_t taken_ = 0;
};

}  // namespace bergy

#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "server/http/listener.h"
#include "server/log.h"

namespace bergy::server {

struct ServerOptions {
  ListenOptions listen;
  // Lets a server that asks nobody to sign in listen beyond loopback.
  bool no_auth = false;
  // See `State`.
  std::string state_uri;
  int64_t cache_bytes = int64_t{64} << 20;
  bool maintain = false;
  std::chrono::milliseconds maintain_every = std::chrono::minutes(10);
  LogLevel log_level = LogLevel::Info;
};

}  // namespace bergy::server

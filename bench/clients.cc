// Usage: bench_clients load URL CLIENTS REQUESTS
//        bench_clients append URI TABLE CLIENTS COMMITS
//
// Each client is a thread with a connection of its own, which GETs the URL, or appends one file to
// the table, so many times. Prints, as JSON, how long they took together and how many failed.

#include <bergy/bergy.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "base/uuid.h"
#include "net/tcp_stream.h"
#include "net/url.h"

namespace {

using Step = std::function<void()>;

std::string read_line(bergy::TcpStream& stream) {
  std::string line;
  for (char c = 0; stream.read({&c, 1}), c != '\n';) line += c;
  return bergy::to_lower(bergy::trim(line));
}

void read_response(bergy::TcpStream& stream, std::string& body) {
  const auto read_bytes = [&](size_t count) {
    if (body.size() < count) body.resize(count);
    stream.read({body.data(), count});
  };
  const std::string status = read_line(stream);
  if (!status.starts_with("http/1.1 200")) bergy::fail(bergy::ErrorKind::Io, "{}", status);
  constexpr std::string_view kLength = "content-length:";
  std::optional<size_t> length;
  for (std::string line; !(line = read_line(stream)).empty();) {
    if (line.starts_with(kLength)) length = std::stoul(line.substr(kLength.size()));
  }
  if (length) return read_bytes(*length);
  for (size_t chunk = 1; chunk > 0; read_line(stream)) {
    read_bytes(chunk = std::stoul(read_line(stream), nullptr, 16));
  }
}

// It shares the cores with the server, so it does as little as HTTP allows.
Step loader(const std::string& address) {
  const bergy::Url url = bergy::Url::parse(address);
  const std::string port = url.authority.substr(url.host().size() + 1);
  return
      [stream = std::make_shared<bergy::TcpStream>(url.host(), port, std::chrono::minutes(1)),
       request = bergy::format_text("GET {} HTTP/1.1\r\nHost: {}\r\n\r\n", url.path, url.authority),
       body = std::string()]() mutable {
        stream->write(request);
        read_response(*stream, body);
      };
}

// The files are not written, since no server looks at them.
Step appender(const std::string& uri, const std::string& name) {
  const bergy::Catalog catalog = bergy::connect(uri);
  return [catalog, table = catalog.table(name)]() mutable {
    const std::string id = bergy::random_uuid(*catalog.runtime().random);
    table.append_files({{.path = table.metadata()->location + "/data/" + id + ".parquet",
                         .record_count = 1,
                         .size_bytes = 1000}});
  };
}

void run(const std::vector<Step>& clients, int steps) {
  std::atomic<int> failed = 0;
  const auto start = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> threads;
    threads.reserve(clients.size());
    for (const Step& step : clients) {
      threads.emplace_back([&] {
        for (int i = 0; i < steps; ++i) {
          try {
            step();
          } catch (const bergy::Error& error) {
            if (failed++ == 0) std::fprintf(stderr, "%s\n", error.what());
          }
        }
      });
    }
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("{\"seconds\":%f,\"failed\":%d}\n", taken.count(), failed.load());
}

}  // namespace

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  const bool loads = arguments.size() == 4 && arguments[0] == "load";
  if (!loads && (arguments.size() != 5 || arguments[0] != "append")) {
    std::fputs("usage: bench_clients load URL | append URI TABLE, then CLIENTS STEPS\n", stderr);
    return 2;
  }
  std::vector<Step> clients(std::stoul(arguments[arguments.size() - 2]));
  for (Step& client : clients) {
    client = loads ? loader(arguments[1]) : appender(arguments[1], arguments[2]);
  }
  run(clients, std::stoi(arguments.back()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_clients: %s\n", error.what());
  return 1;
}

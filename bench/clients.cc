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
#include "net/http_client.h"

namespace {

using Step = std::function<void()>;

Step loader(const std::string& url) {
  auto http = std::make_shared<bergy::HttpClient>(bergy::HttpOptions{.accept_gzip = false});
  return [http, url] {
    const bergy::HttpResponse response = http->send({.url = url});
    if (!response.ok()) bergy::fail(bergy::ErrorKind::Io, "status {}", response.status);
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

#include "catalog/hive/table_lock.h"

#include <unistd.h>

#include <array>
#include <condition_variable>

#include "base/uuid.h"

namespace bergy::hive {
namespace {

using namespace thrift;

constexpr int32_t kExclusive = 3;
constexpr int32_t kTableLevel = 2;
constexpr int32_t kAcquired = 1;
constexpr int32_t kWaiting = 2;

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// A lock's id and state, as `lock` answers.
std::optional<Value> find_lock(MetastoreClient& client, const Value& table,
                               const std::string& agent) {
  constexpr int16_t kId = 1, kState = 5, kAgent = 13;
  const Value shown = client.send({"show_locks", struct_of({{1, table}})});
  for (const Value& lock : shown[1].items) {
    if (lock[kAgent].text == agent) return struct_of({{1, lock[kId]}, {2, lock[kState]}});
  }
  return std::nullopt;
}

// A request that fails may have made a lock all the same, which would keep everyone waiting.
Value request_lock(MetastoreClient& client, const Identifier& table, const Runtime& runtime) {
  constexpr int kTries = 4;
  const Value database = text(to_lower(table.levels[0]));
  const Value name = text(to_lower(table.name));
  const std::string agent = "Bergy-" + random_uuid(*system_random());
  const Value component =
      struct_of({{1, i32(kExclusive)}, {2, i32(kTableLevel)}, {3, database}, {4, name}});
  const Value request = struct_of({{1, list_of(Kind::Struct, {component})},
                                   {3, text(client.user())},
                                   {4, text(host_name())},
                                   {5, text(agent)}});
  const ErrorContext advice{.hint =
                                "Nothing was committed. For a metastore without locks, see "
                                "engine.hive.lock-enabled."};
  for (int tries = 1;; ++tries) {
    try {
      return client.send({"lock", struct_of({{1, request}}), {}, true});
    } catch (const Error& error) {
      const Value place = struct_of({{1, database}, {2, name}});
      if (auto made = with_context(advice, [&] { return find_lock(client, place, agent); }))
        return *made;
      if (tries == kTries) throw Error(ErrorKind::Io, error.message(), advice);
    }
    runtime.clock->sleep(std::chrono::milliseconds(50 * tries));
  }
}

}  // namespace

TableLock::TableLock(MetastoreClient& client, const Identifier& table, const Properties& properties,
                     const Runtime& runtime)
    : client_(client) {
  const int64_t patience_ms = integer_property(properties, "iceberg.hive.lock-timeout-ms", 180'000);
  const std::chrono::milliseconds pulse(std::max<int64_t>(
      10, integer_property(properties, "iceberg.hive.lock-heartbeat-interval-ms", 30'000)));
  const Value response = request_lock(client, table, runtime);
  request_ = struct_of({{1, struct_of({{1, response[1]}})}});
  try {
    await(table, response[2].number, patience_ms, runtime);
    heart_ = std::jthread([this, pulse](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any never;
      while (!never.wait_for(lock, stop, pulse, [&] { return stop.stop_requested(); })) is_held();
    });
  } catch (...) {
    // One that is only waited for keeps others waiting too.
    release();
    throw;
  }
}

TableLock::~TableLock() {
  heart_ = {};
  release();
}

void TableLock::await(const Identifier& table, int64_t state, int64_t patience_ms,
                      const Runtime& runtime) {
  constexpr int64_t kLongestPauseMs = 1000;
  const int64_t start_ms = runtime.clock->now_ms();
  for (int64_t waited_ms = 0; state == kWaiting && waited_ms < patience_ms;
       waited_ms = runtime.clock->now_ms() - start_ms) {
    runtime.clock->sleep(
        std::chrono::milliseconds(std::min(10 + (waited_ms / 8), kLongestPauseMs)));
    runtime.cancellation->check();
    state = client_.send({"check_lock", request_})[2].number;
  }
  if (state == kAcquired) return;
  throw Error(ErrorKind::Io, format_text("another writer keeps the lock on '{}'", to_string(table)),
              {.hint = "Nothing was committed. If that writer has died, the metastore frees its "
                       "lock after hive.txn.timeout."});
}

bool TableLock::is_held() const noexcept {
  try {
    client_.send({"heartbeat", request_});
    return true;
  } catch (...) {
    return false;
  }
}

void TableLock::release() const noexcept {
  try {
    client_.send({"unlock", request_});
  } catch (...) {
    return;  // It runs out by itself.
  }
}

}  // namespace bergy::hive

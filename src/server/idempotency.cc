#include "server/idempotency.h"

#include "base/uuid.h"
#include "net/crypto.h"
#include "server/refusal.h"

namespace bergy::server {
namespace {

// Longer than is promised, for clocks that differ.
constexpr int64_t kKeptMs = int64_t{35} * 60'000;
// A request that has run this long died with its server.
constexpr int64_t kAbandonedMs = int64_t{5} * 60'000;
constexpr int64_t kSweepEveryMs = 60'000;
constexpr std::chrono::milliseconds kLookEvery(50);
constexpr int kMostLooks = 100;

// In place of a status.
constexpr int kRunning = 0;
constexpr int kOutcomeUnknown = 1;

}  // namespace

struct Idempotency::Claim {
  enum class Kind : uint8_t { First, Resumed, Running, Answered, Misused };

  Kind kind = Kind::First;
  int status = 0;
  std::string body;
};

Idempotency::Idempotency(State& state, Runtime runtime)
    : state_(state), runtime_(std::move(runtime)) {
  state.migrate("idempotency", {"CREATE TABLE bergy_requests (id VARCHAR(64) NOT NULL PRIMARY KEY, "
                                "fingerprint VARCHAR(64) NOT NULL, started_ms BIGINT NOT NULL, "
                                "status INTEGER NOT NULL, body TEXT NOT NULL)"});
}

Response Idempotency::once(std::string_view key, const Caller& caller, const Request& request,
                           const Work& work) {
  using enum Claim::Kind;
  const std::optional<std::string> uuid = parse_uuid(key);
  if (!uuid) fail(ErrorKind::InvalidArgument, "Idempotency-Key must be a UUID");
  // One caller's key tells another nothing.
  const std::string id = to_hex(sha256(*uuid + caller.name));
  const std::string fingerprint =
      to_hex(sha256(request.method + ' ' + request.target + ' ' + sha256(request.body)));

  Claim claimed = claim(id, fingerprint);
  for (int look = 0; claimed.kind == Running && look < kMostLooks; ++look) {
    runtime_.clock->sleep(kLookEvery);
    claimed = claim(id, fingerprint);
  }
  if (claimed.kind == Running) {
    return try_again_later("the first request with this Idempotency-Key is still under way");
  }
  if (claimed.kind == Misused) {
    fail(ErrorKind::InvalidArgument, "this Idempotency-Key was used for another request");
  }
  if (claimed.kind == Answered) {
    if (claimed.status == 200 && work.replay) return work.replay();
    Response stored = claimed.body.empty() ? Response() : json_response(std::move(claimed.body));
    stored.status = claimed.status;
    return stored;
  }

  Response response = work.run();
  // On a refusal a client deletes its files, and this one may be due to its own first try.
  if (claimed.kind == Resumed && response.status >= 400) {
    response = error_response(Error(ErrorKind::CommitUnknown,
                                    "the first request with this Idempotency-Key may or may not "
                                    "have taken effect, and it cannot be made again"));
  }
  settle(id, response, response.status != 200 || !work.replay);
  return response;
}

Idempotency::Claim Idempotency::claim(const std::string& id, const std::string& fingerprint) {
  using enum Claim::Kind;
  const int64_t now_ms = runtime_.clock->now_ms();
  const bool sweeps = now_ms >= next_sweep_ms_;
  if (sweeps) next_sweep_ms_ = now_ms + kSweepEveryMs;

  Claim claim;
  state_.write([&](Database& database) {
    if (sweeps) {
      database.execute("DELETE FROM bergy_requests WHERE started_ms < ?",
                       {std::to_string(now_ms - kKeptMs)});
    }
    const std::vector<Database::Row> rows = database.execute(
        "SELECT fingerprint, started_ms, status, body FROM bergy_requests WHERE id = ?", {id});
    claim = {};
    if (!rows.empty()) {
      const Database::Row& row = rows.front();
      claim = {Answered, static_cast<int>(parse_integer(row[2]).value_or(0)), row[3]};
      const bool is_recent = now_ms - parse_integer(row[1]).value_or(0) < kAbandonedMs;
      if (claim.status == kRunning) claim.kind = is_recent ? Running : Resumed;
      if (claim.status == kOutcomeUnknown) claim.kind = Resumed;
      if (row[0] != fingerprint) claim.kind = Misused;
      if (claim.kind != Resumed) return;
      database.execute("DELETE FROM bergy_requests WHERE id = ?", {id});
    }
    database.execute(
        "INSERT INTO bergy_requests (id, fingerprint, started_ms, status, body) "
        "VALUES (?, ?, ?, ?, '')",
        {id, fingerprint, std::to_string(now_ms), std::to_string(kRunning)});
  });
  return claim;
}

void Idempotency::settle(const std::string& id, const Response& response,
                         bool keeps_body) noexcept {
  try {
    state_.write([&](Database& database) {
      if (response.status == 503) {  // Nothing changed.
        database.execute("DELETE FROM bergy_requests WHERE id = ?", {id});
        return;
      }
      const int status = response.status >= 500 ? kOutcomeUnknown : response.status;
      const std::string_view body =
          keeps_body && response.body ? std::string_view(*response.body) : "";
      database.execute("UPDATE bergy_requests SET status = ?, body = ? WHERE id = ?",
                       {std::to_string(status), body, id});
    });
  } catch (const std::exception&) {
    return;  // The effect stands and must be reported. The claim will count as abandoned.
  }
}

}  // namespace bergy::server

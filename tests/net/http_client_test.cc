#include "net/http_client.h"

#include "base/compression.h"
#include "net/renewing.h"
#include "net/retry.h"
#include "net/scripted_server.h"
#include "support/errors.h"

namespace bergy {
namespace {

using namespace std::chrono_literals;
using test::Fails;
using test::http_reply;
using test::ScriptedServer;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(HttpClient, SendsThePathAndTheBodyAsTheyAreOnOneConnection) {
  const ScriptedServer server([](auto&) { return http_reply(201, "made", "ETag: \"1\"\r\n"); });
  const HttpClient http;
  http.send({.url = server.url()});
  const HttpResponse response = http.send({.method = "PUT",
                                           .url = server.url() + "/a//../b%2F?c",
                                           .headers = {{"X-A", "1"}},
                                           .body = "bytes"});
  EXPECT_EQ(response.status, 201);
  EXPECT_EQ(response.body, "made");
  EXPECT_EQ(response.headers.find("etag"), "\"1\"");
  EXPECT_THAT(server.requests().back(),
              AllOf(StartsWith("PUT /a//../b%2F?c "), HasSubstr("X-A: 1\r\n"),
                    Not(HasSubstr("Content-Type")), EndsWith("\r\n\r\nbytes")));
  EXPECT_EQ(server.connections(), 1);
}

TEST(HttpClient, ARefusedConnectionMeansThatNothingWasSent) {
  ScriptedServer server([](auto&) { return http_reply(200); });
  server.stop();
  EXPECT_EQ(HttpClient().send({.method = "POST", .url = server.url()}).delivery,
            Delivery::NeverSent);
}

TEST(HttpClient, APostWhoseKeptConnectionDiesIsUnansweredAndNotSentAgain) {
  const ScriptedServer server([](const std::string& request) {
    return request.starts_with("GET") ? std::optional(http_reply(200)) : std::nullopt;
  });
  const HttpClient http;
  ASSERT_TRUE(http.send({.url = server.url()}).ok());
  EXPECT_EQ(http.send({.method = "POST", .url = server.url(), .body = "x"}).delivery,
            Delivery::Unanswered);
  EXPECT_EQ(server.requests().size(), 2);
}

TEST(HttpClient, SilenceEndsInATimeoutOrACancellation) {
  Cancellation cancellation;
  const ScriptedServer server([&](auto&) {
    cancellation.request();
    return "";
  });
  const HttpResponse cancelled = HttpClient().send({.url = server.url()}, &cancellation);
  EXPECT_EQ(cancelled.delivery, Delivery::Unanswered);
  EXPECT_EQ(cancelled.failure, "cancelled");
  EXPECT_THAT(HttpClient({.idle_timeout = 20ms}).send({.url = server.url()}).failure,
              HasSubstr("timed out"));
}

TEST(HttpClient, UnpacksGzipWithinTheLimitUnlessToldNotTo) {
  const std::string plain(100'000, 'a');
  const std::string packed = compress(Codec::Gzip, plain);
  const ScriptedServer server(
      [&](auto&) { return http_reply(200, packed, "Content-Encoding: gzip\r\n"); });
  EXPECT_EQ(HttpClient().send({.url = server.url()}).body, plain);
  EXPECT_EQ(HttpClient({.accept_gzip = false}).send({.url = server.url()}).body, packed);
  EXPECT_EQ(HttpClient({.max_reply_bytes = 5000}).send({.url = server.url()}).failure,
            "the reply is too long");
}

TEST(HttpHeaders, TextCannotStartAnotherHeaderAndIsNotShown) {
  const auto refused_quietly =
      testing::Throws<Error>(testing::Property(&Error::what, Not(HasSubstr("secret"))));
  EXPECT_THAT([] { HttpHeaders().set("A", "secret\r\nB: 1"); }, refused_quietly);
  EXPECT_THAT([] { HttpHeaders().set("A: secret", "1"); }, refused_quietly);
  EXPECT_THAT([] { HttpHeaders().set("", "1"); }, Fails(ErrorKind::InvalidArgument));
}

struct ManualClock final : Clock {
  int64_t now_ms() override { return now; }
  void sleep(std::chrono::milliseconds duration) override { now += duration.count(); }
  int64_t now = 0;
};

TEST(Retries, WaitsGrowUntilTheRetriesAreSpent) {
  const auto clock = std::make_shared<ManualClock>();
  std::vector<int64_t> times;
  const HttpResponse last =
      with_retries({.max_retries = 3, .first_wait = 100ms}, {.clock = clock}, [&] {
        times.push_back(clock->now);
        return HttpResponse{.status = 503};
      });
  EXPECT_EQ(last.status, 503);
  ASSERT_EQ(times.size(), 4);
  EXPECT_THAT(times[1], AllOf(testing::Ge(50), testing::Le(100)));
  EXPECT_THAT(times[3] - times[2], AllOf(testing::Ge(200), testing::Le(400)));
}

TEST(Retries, HonourRetryAfterAndStopAtARefusal) {
  const auto clock = std::make_shared<ManualClock>();
  const HttpResponse last = with_retries({}, {.clock = clock}, [&] {
    return HttpResponse{.status = clock->now == 0 ? 429 : 403, .headers = {{"Retry-After", "3"}}};
  });
  EXPECT_EQ(last.status, 403);
  EXPECT_EQ(clock->now, 3000);
}

TEST(Renewing, ASecretIsRenewedEarlyAndOutlivesAFailedRenewal) {
  struct Secret {
    int number;
    std::optional<int64_t> expires_at_ms;
  };
  constexpr int64_t kMinute = 60'000;
  const auto clock = std::make_shared<ManualClock>();
  int fetches = 0;
  Renewing<Secret> secret(
      [&] {
        if (++fetches > 2) fail(ErrorKind::Io, "the issuer is down");
        return Secret{fetches, clock->now + (60 * kMinute)};
      },
      clock);
  for (const auto& [minute, number] : {std::pair{0, 1}, {54, 1}, {56, 2}, {115, 2}}) {
    clock->now = minute * kMinute;
    EXPECT_EQ(secret.get().number, number) << minute;
  }
  clock->now = 117 * kMinute;
  EXPECT_THAT([&] { secret.get(); }, Fails(ErrorKind::Io, "down"));
}

}  // namespace
}  // namespace bergy

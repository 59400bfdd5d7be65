#include "server/console/surveys.h"

#include <gmock/gmock.h>

#include <thread>

#include "base/error.h"

namespace bergy::server::console {
namespace {

using namespace std::chrono_literals;

// Its response's status says how often it has run.
Surveys::Work counting(int& runs, std::chrono::milliseconds takes = {}) {
  return [&runs, takes] {
    std::this_thread::sleep_for(takes);
    return Response{.status = ++runs};
  };
}

TEST(Surveys, WorkRunsOnceForEachKey) {
  Surveys surveys;
  int runs = 0;
  EXPECT_EQ(surveys.run_once("a", counting(runs)).status, 1);
  EXPECT_EQ(surveys.run_once("b", counting(runs)).status, 2);
  EXPECT_EQ(surveys.run_once("a", counting(runs)).status, 1);
}

TEST(Surveys, ACostlyResponseIsReusedAndACheapOneIsNot) {
  Surveys surveys;
  int runs = 0;
  const auto start = std::chrono::steady_clock::now();
  surveys.run_sparingly("cheap", counting(runs));
  std::this_thread::sleep_for((std::chrono::steady_clock::now() - start) * 10);
  EXPECT_EQ(surveys.run_sparingly("cheap", counting(runs)).status, 2);

  surveys.run_sparingly("costly", counting(runs, 200ms));
  EXPECT_EQ(surveys.run_sparingly("costly", counting(runs)).status, 3);
}

TEST(Surveys, AFailureIsNotKeptAndGivesItsTurnBack) {
  Surveys surveys;
  const auto failing = []() -> Response { fail(ErrorKind::Corrupt, "damaged"); };
  for (int i = 0; i < 3; ++i) EXPECT_THROW(surveys.run_once("a", failing), Error);
  int runs = 0;
  EXPECT_EQ(surveys.run_once("a", counting(runs)).status, 1);
}

}  // namespace
}  // namespace bergy::server::console

#include "plan/ordered_loop.h"

#include "support/errors.h"

namespace bergy::test {
namespace {

TEST(OrderedLoop, ResultsArriveInOrderOnTheCallerAndFewWait) {
  const Runtime runtime{.executor = make_thread_pool(4)};
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<size_t> produced = 0;
  size_t consumed = 0;
  const auto produce = [&](size_t) -> size_t {
    ++produced;
    return 1;
  };
  ordered_loop(runtime, 2000, 5, produce, [&](size_t i) {
    EXPECT_EQ(i, consumed++);
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_LE(produced - consumed, 5U + 4U);
  });
  EXPECT_EQ(consumed, 2000U);
}

TEST(OrderedLoop, AFailureTakesThePlaceOfItsResult) {
  const Runtime runtime{.executor = make_thread_pool(4)};
  size_t consumed = 0;
  const auto produce = [](size_t i) -> size_t {
    if (i >= 30) fail(ErrorKind::Io, "item {} failed", i);
    return 0;
  };
  EXPECT_THAT([&] { ordered_loop(runtime, 100, 5, produce, [&](size_t) { ++consumed; }); },
              Fails(ErrorKind::Io, "item 30"));
  EXPECT_EQ(consumed, 30U);
}

TEST(OrderedLoop, LoopsFinishWhenEveryThreadOfThePoolRunsOne) {
  const Runtime runtime{.executor = make_thread_pool(2)};
  std::atomic<int> consumed = 0;
  parallel_for(runtime, 10, [&](size_t) {
    ordered_loop(runtime, 50, 2, [](size_t) -> size_t { return 1; }, [&](size_t) { ++consumed; });
  });
  EXPECT_EQ(consumed, 500);
}

TEST(OrderedLoop, CancellationStopsIt) {
  const Runtime runtime;
  const auto cancel = [&](size_t) { runtime.cancellation->request(); };
  EXPECT_THAT([&] { ordered_loop(runtime, 100, 1, [](size_t) -> size_t { return 1; }, cancel); },
              Fails(ErrorKind::Cancelled));
}

}  // namespace
}  // namespace bergy::test

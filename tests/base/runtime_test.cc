#include "base/runtime.h"

#include <atomic>

#include "support/errors.h"

namespace bergy::test {
namespace {

TEST(ParallelFor, NestedLoopsFinishOnASmallPool) {
  const Runtime runtime{.executor = make_thread_pool(2)};
  std::atomic<size_t> sum = 0;
  parallel_for(runtime, 20, [&](size_t i) {
    parallel_for(runtime, 20, [&](size_t j) { sum += (i * 20) + j; });
  });
  EXPECT_EQ(sum, 399 * 400 / 2);
}

TEST(ParallelFor, AFailureIsRethrownAndSkipsTheRest) {
  const Runtime runtime{.executor = make_thread_pool(1)};
  int calls = 0;
  const auto work = [&](size_t i) {
    ++calls;
    if (i == 3) fail(ErrorKind::Io, "disk {} is gone", i);
  };
  EXPECT_THAT([&] { parallel_for(runtime, 100, work); }, Fails(ErrorKind::Io, "disk 3"));
  EXPECT_EQ(calls, 4);
}

TEST(ParallelFor, CancellationStopsTheLoop) {
  const Runtime runtime;
  const auto work = [&](size_t) { runtime.cancellation->request(); };
  EXPECT_THAT([&] { parallel_for(runtime, 1000, work); }, Fails(ErrorKind::Cancelled));
}

}  // namespace
}  // namespace bergy::test

#include "maintain/theta_sketch.h"

#include <gtest/gtest.h>

#include "base/text.h"

// The expected bytes are those of datasketches-java 6.2.0 for the same values, after a union.
namespace bergy {
namespace {

ThetaSketch sketch_of(int count) {
  ThetaSketch sketch;
  for (int i = 0; i < 2 * count; ++i) {
    const int value = i % count;
    sketch.add(format_text("value {}{}", value, std::string(value % 40, 'x')));
  }
  sketch.add("");
  return sketch;
}

TEST(ThetaSketch, FewValuesAreStoredAsDataSketchesStoresThem) {
  EXPECT_EQ(to_lower(to_hex(sketch_of(0).serialize())), "01030300001e0000");
  EXPECT_EQ(to_lower(to_hex(sketch_of(1).serialize())), "01030300003acc933f2bfc06c27cd90a");
  EXPECT_EQ(to_lower(to_hex(sketch_of(3).serialize())),
            "02030300001acc93030000000000803f3f2bfc06c27cd90ab74fa259094a69238b0d84e72a172527");
  EXPECT_EQ(sketch_of(4096).estimate(), 4096);
}

TEST(ThetaSketch, ManyValuesGiveTheThetaAndTheEstimateOfDataSketches) {
  const ThetaSketch sketch = sketch_of(100'000);
  const std::string bytes = sketch.serialize();
  ASSERT_EQ(bytes.size(), 32792);
  EXPECT_EQ(to_lower(to_hex(bytes.substr(0, 40))),
            "03030300001acc93001000000000803f6cebc7a70d6d4405b78b751818690000598045a21c690000");
  EXPECT_EQ(to_lower(to_hex(bytes.substr(bytes.size() - 8))), "f66d53b712234405");
  EXPECT_NEAR(sketch.estimate(), 99536.5923, 0.001);
}

}  // namespace
}  // namespace bergy

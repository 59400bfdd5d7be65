#include "base/text.h"

#include "base/properties.h"
#include "base/runtime.h"
#include "base/uuid.h"
#include "support/errors.h"

namespace bergy::test {
namespace {

TEST(Text, TheNearestNameIsSuggestedOnlyWhenItIsNear) {
  const std::vector<std::string> names = {"orders", "customers", "ordered_at"};
  EXPECT_EQ(suggest_nearest("odrers", names), "Did you mean 'orders'?");
  EXPECT_EQ(suggest_nearest("CUSTOMER", names), "Did you mean 'customers'?");
  EXPECT_EQ(suggest_nearest("invoices", names), "");
}

TEST(Text, PercentEncodingEscapesEveryByteThatAPathCouldMisread) {
  EXPECT_EQ(percent_encode("a/b c%é-_.~"), "a%2Fb%20c%25%C3%A9-_.~");
}

TEST(Text, SizesAndDurationsTakeUnitsAndRefuseTheRest) {
  EXPECT_EQ(parse_byte_size("1.5 GiB"), 1536 << 20);
  EXPECT_EQ(parse_byte_size("512mb"), 512 << 20);
  EXPECT_EQ(parse_duration("36h"), std::chrono::hours(36));
  for (const std::string bad : {"", "-1GB", "GB", "1 lot", "5ib", "99999999999999TB"}) {
    EXPECT_THAT([&] { parse_byte_size(bad); }, Fails(ErrorKind::InvalidArgument, "512MB")) << bad;
  }
  EXPECT_THAT([] { parse_duration("5"); }, Fails(ErrorKind::InvalidArgument, "3d"));
}

TEST(Text, AMalformedPropertyIsNamed) {
  const Properties properties = {{"size", "big"}};
  EXPECT_EQ(integer_property(properties, "absent", 7), 7);
  EXPECT_THAT([&] { integer_property(properties, "size", 7); },
              Fails(ErrorKind::InvalidArgument, "'size'"));
}

TEST(Text, RandomUuidsAreVersionFourAndParseBack) {
  const std::string uuid = random_uuid(*seeded_random(1));
  EXPECT_EQ(uuid[14], '4');
  EXPECT_EQ(format_uuid(parse_uuid(uuid).value()), uuid);
  EXPECT_FALSE(parse_uuid("f79c3e09-677c-4bbd-a479-3f349cb785eg"));
}

TEST(Errors, ContextIsAddedOnceAndTheHintComesLast) {
  const Error error(ErrorKind::Corrupt, "'a.avro' is cut short", {.hint = "Restore it."});
  EXPECT_STREQ(error.within({.table = "db.t", .file = "a.avro"}).what(),
               "'a.avro' is cut short (table 'db.t')\nRestore it.");
}

}  // namespace
}  // namespace bergy::test

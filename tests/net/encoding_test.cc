#include "base/base64.h"
#include "net/crypto.h"
#include "net/message.h"
#include "net/sigv4.h"
#include "net/url.h"
#include "net/wire_time.h"
#include "support/errors.h"

namespace bergy {
namespace {

using test::Fails;
using testing::EndsWith;

// The signatures are those of the examples that AWS publishes.
TEST(SigV4, SignsAsAwsDoes) {
  HttpRequest plain{.url = "https://example.amazonaws.com/?Param2=value2&Param1=value1"};
  const AwsCredentials keys{"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY"};
  for (int again = 0; again < 2; ++again) {
    sign_v4(plain, keys, {"us-east-1", "service"}, *parse_wire_time("2015-08-30T12:36:00Z"));
    EXPECT_THAT(plain.headers.find("Authorization").value_or(""),
                EndsWith("b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500"));
  }
  HttpRequest ranged{.url = "https://examplebucket.s3.amazonaws.com/test.txt",
                     .headers = {{"Range", "bytes=0-9"}}};
  sign_v4(ranged, {"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, {"us-east-1", "s3"},
          *parse_wire_time("2013-05-24T00:00:00Z"));
  EXPECT_THAT(ranged.headers.find("Authorization").value_or(""),
              EndsWith("f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"));
}

TEST(Base64, RoundTripsInBothAlphabets) {
  EXPECT_EQ(to_base64("fo"), "Zm8=");
  EXPECT_EQ(to_base64_url("\xfb\xff"), "-_8");
  for (std::string bytes; bytes.size() < 8; bytes += static_cast<char>(251 + bytes.size())) {
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
    EXPECT_EQ(from_base64(to_base64_url(bytes)), bytes);
  }
  EXPECT_EQ(from_base64("a b="), std::nullopt);
}

TEST(Url, IsSplitWithoutItsUserAndDefaultPort) {
  const Url url = Url::parse("HTTPS://me:secret@host:443/a%20b?c=d#e");
  EXPECT_EQ(url.origin(), "https://host");
  EXPECT_EQ(url.path, "/a%20b");
  EXPECT_EQ(url.query, "c=d");
  EXPECT_TRUE(Url::parse("http://[::1]:80").is_loopback());
  EXPECT_FALSE(Url::parse("http://127.0.0.1.example.com").is_loopback());
  for (const char* bad : {"host", "file:///f", "http://", "http://a b", "http://a:b"}) {
    EXPECT_THAT([&] { Url::parse(bad); }, Fails(ErrorKind::Usage)) << bad;
  }
}

TEST(Url, QueriesRoundTrip) {
  const QueryParameters parameters{{"a b", "+&=%"}, {"c", ""}};
  EXPECT_EQ(decode_query(encode_query(parameters)), parameters);
  EXPECT_EQ(percent_encode_path("a b//c+"), "a%20b//c%2B");
  EXPECT_EQ(percent_decode("%zz%4%41"), "%zz%4A");
}

TEST(WireTime, EverySpellingGivesTheSameInstant) {
  constexpr int64_t kInstant = 1'440'938'160'000;
  EXPECT_EQ(parse_wire_time(format_http_time(kInstant)), kInstant);
  EXPECT_EQ(parse_wire_time("2015-08-30T14:36:00.2509+02:00"), kInstant + 250);
  EXPECT_EQ(parse_wire_time(""), std::nullopt);
}

TEST(Message, XmlAndJsonGiveTheirText) {
  const std::string text = " <a>&\"é\n";
  const auto xml =
      parse_xml("<?xml?>\n<r x='1'><e/><k>" + escape_xml(text) + "&#x20AC;<![CDATA[<]]></k></r>");
  EXPECT_EQ(xml.value_or(Message{})["k"].text, text + "€<");
  const auto json = parse_json_message(R"({"a": [{"n": 7}], "k": )" + quote_json(text) + "}");
  EXPECT_EQ(json.value_or(Message{})["k"].text, text);
  EXPECT_EQ(json.value_or(Message{})["a"][""]["n"].text, "7");
}

TEST(Message, WhatIsCutShortOrNestedTooDeepIsRefused) {
  for (const char* bad : {"", "text", "<a><b></b>", "<a></b>", "<a>&x;</a>", "<a/><b/>", "<a"}) {
    EXPECT_FALSE(parse_xml(bad)) << bad;
  }
  EXPECT_FALSE(parse_json_message("{\"a\": 1"));
  EXPECT_FALSE(parse_json_message(std::string(100'000, '[') + std::string(100'000, ']')));
}

}  // namespace
}  // namespace bergy

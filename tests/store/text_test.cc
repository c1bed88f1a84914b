// Quotas, names, addresses and the line format.
#include "store/address.h"
#include "store/fields.h"
#include "store/names.h"
#include "store/quota.h"
#include "tests/support/support.h"

namespace darkmatter {
namespace {

using namespace std::chrono_literals;

TEST(Quota, ReadsEachForm) {
  EXPECT_EQ(Must(ParseQuota("none")), std::nullopt);
  EXPECT_EQ(Must(ParseQuota("5/minute")), (Quota{5, 5, 60s}));
  EXPECT_EQ(Must(ParseQuota("20,100/hour")), (Quota{20, 100, 3600s}));
  for (const char* text : {"none", "1/second", "20,100/hour", "1000000000,1/day"}) {
    EXPECT_EQ(FormatQuota(Must(ParseQuota(text))), text);
  }
}

TEST(Quota, RefusesTheRest) {
  for (const char* text : {"", "5", "5/", "/hour", "0/hour", "0,5/hour", "5,/hour", "-1/hour",
                           "1000000001/day", "1,2,3/day", "5/week", "5 /hour", "1e3/hour"}) {
    EXPECT_TRUE(Fails(ParseQuota(text), BadInput, "is not a quota")) << text;
  }
}

TEST(Names, AreSafeInAPath) {
  EXPECT_OK(ParseName("Web-app_2.eu"));
  EXPECT_OK(ParseName(std::string(64, 'a')));
  for (const std::string& text : std::vector<std::string>{
           "", "..", ".a", "-a", "a/b", "a b", "a@b", "é", {"a\0", 2}, std::string(65, 'a')}) {
    EXPECT_TRUE(Fails(ParseName(text), BadInput, "not a valid name")) << text;
  }
}

TEST(Names, KeyReferences) {
  const KeyId id = {0, 1, 2, 3, 4, 5, 6, 0xab};
  EXPECT_THAT(Must(ParseKeyReference("k")), testing::FieldsAre("k", std::nullopt));
  EXPECT_THAT(Must(ParseKeyReference("k@00010203040506ab")), testing::FieldsAre("k", id));
  EXPECT_THAT(Must(ParseKeyReference("@00010203040506AB")), testing::FieldsAre("", id));
  for (const char* text : {"", "@", "k@", "k@00", "k@00010203040506zz", "/@00010203040506ab"}) {
    EXPECT_TRUE(Fails(ParseKeyReference(text), BadInput, "")) << text;
  }
}

TEST(Address, ReadsHostAndPort) {
  EXPECT_THAT(Must(ParseAddress("[::1]:65535")), testing::FieldsAre("::1", 65535));
  EXPECT_THAT(Must(ParseAddress("a-b.example:1")), testing::FieldsAre("a-b.example", 1));
  for (const char* text : {"", "host", "host:", ":1", "host:0", "host:65536", "::1:80", "[a]:1",
                           "1.2.3.256:1", "a,DNS:b:1", "a\"b:1", "a..b:1", "https://a:1"}) {
    EXPECT_TRUE(Fails(ParseAddress(text), BadInput, "not an address")) << text;
  }
}

TEST(Address, KnowsLoopback) {
  for (const char* host : {"localhost", "127.0.0.1", "127.9.9.9", "::1"}) {
    EXPECT_TRUE(IsLoopback(host)) << host;
  }
  for (const char* host : {"0.0.0.0", "::", "128.0.0.1", "127.example.com", "localhost.com"}) {
    EXPECT_FALSE(IsLoopback(host)) << host;
  }
}

Status ReadSample(std::string_view text) {
  FieldReader fields(text, "sample");
  Secret<2> secret;
  fields.ReadBytes("secret", secret);
  fields.ReadAll("key", ParseName);
  return fields.Finish();
}

TEST(Fields, ToleratesWhatEditorsDo) {
  EXPECT_OK(ReadSample("\xef\xbb\xbf# c\r\n\r\nformat=darkmatter-sample/1\r\n\tsecret =  BEEF "));
}

TEST(Fields, ErrorsNameTheLineAndRepeatNothing) {
  const std::string format = "format = darkmatter-sample/1\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "line 1: expected `format = darkmatter-sample/1`"},
           {"# c\nformat = darkmatter-sample/2\n", "line 2: expected `format"},
           {"secret = beef\n" + format, "line 1: expected `format"},
           {format, "`secret` is missing"},
           {format + "beef\n", "line 2: expected `name = value`"},
           {format + "secret = beef0\n", "line 2: `secret` must be 4 hex digits"},
           {format + "secret = beef\nsecret = beef\n", "line 3: `secret` is given twice"},
           {format + "secret = beef\nbeef = 1\n", "line 3: unknown field"},
           {format + "secret = beef\nkey = a\nkey = /beef\n", "line 4: the value of `key`"}}) {
    const Status status = ReadSample(text);
    EXPECT_TRUE(Fails(status, BadInput, message));
    EXPECT_EQ(Message(status).find("beef"), std::string::npos);
  }
}

TEST(Fields, AGroupSeesOnlyItsOwn) {
  std::vector<uint64_t> read;
  const auto read_groups = [&](const std::string& body) {
    const std::string text = "format = darkmatter-sample/1\n" + body;
    FieldReader fields(text, "sample");
    fields.ReadGroups("a", [&] {
      read.push_back(fields.ReadNumber("a"));
      read.push_back(fields.Has("b") ? fields.ReadNumber("b") : 0);
    });
    return fields.Finish();
  };
  ASSERT_OK(read_groups("a = 1\na = 2\nb = 3\na = 4\nb = 5\n"));
  EXPECT_THAT(read, testing::ElementsAre(1, 0, 2, 3, 4, 5));
  EXPECT_TRUE(Fails(read_groups("b = 1\na = 2\n"), BadInput, "line 2: unknown field"));
  EXPECT_TRUE(Fails(read_groups("a = 1\nb = 2\nb = 3\n"), BadInput, "line 4: `b` is given twice"));
}

TEST(Fields, CheckCoversEveryByteOfEveryField) {
  FieldWriter writer("sample", "c");
  writer.AddBytes("secret", "\x12\x34");
  writer.Add("key", "a");
  writer.AddCheck();
  const auto read = [](ByteView text) {
    FieldReader fields(text, "sample");
    fields.VerifyCheck();
    fields.ReadAll("secret", ParseName);
    fields.ReadAll("key", ParseName);
    return fields.Finish();
  };
  ASSERT_OK(read(writer.text()));
  for (size_t i = 4; i < writer.text().size(); ++i) {
    SecretBytes text = writer.text();
    text[i] ^= 1;
    EXPECT_FALSE(read(text).ok()) << i;
  }
}

}  // namespace
}  // namespace darkmatter

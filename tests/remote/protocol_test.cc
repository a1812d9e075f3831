#include "remote/protocol.h"

#include "remote/backoff.h"
#include "remote/sha256.h"
#include "remote/tokens.h"
#include "tests/support/process.h"
#include "tests/support/property.h"

namespace kifumill::remote {
namespace {

TEST(Sha256, GivesTheStandardsExample) {
  EXPECT_EQ(Sha256({"a", "bc"}),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Parcel, IsAsTheManualGivesIt) {
  EXPECT_EQ(FormatParcel({"0123456789abcdef", {{Kind::kCleanSgf, "7-host-1", "a b", "(;)"}}}),
            "kifumill-parcel 1 0123456789abcdef 1\nsgf/clean 3 7-host-1 a b\n(;)");
  EXPECT_ERROR(ParseParcel("kifumill-parcel 2 r 0\n"), "version is 2");
  EXPECT_ERROR(ParseParcel("kifumill-parcel 1 r 99999999\n"), "up to 1024 files");
  EXPECT_ERROR(ParseParcel("kifumill-parcel 1 r 1\nmodels 0 a b\n"), "no kind of file");
  EXPECT_ERROR(ParseParcel("kifumill-parcel 1 r 0\nx"), "other data follows");
  EXPECT_ERROR(ParseParcel("PK"), "no parcel");
}

RC_GTEST_PROP(Parcel, ComesBackWholeOrIsRefused, (const std::vector<std::string>& contents)) {
  Parcel parcel = {"run"};
  for (const std::string& bytes : contents) {
    parcel.files.push_back({kKinds[bytes.size() % kKinds.size()], "name", "a model", bytes});
  }
  const std::string bytes = FormatParcel(parcel);
  RC_ASSERT(FormatParcel(ParseParcel(bytes)) == bytes);
  const std::string cut = bytes.substr(0, *rc::gen::inRange<size_t>(0, bytes.size()));
  RC_ASSERT_THROWS_AS(ParseParcel(cut), Error);
}

TEST(Offer, ComesBackAndNamesNoOtherFolder) {
  Offer offer = {std::string(16, 'a'), "1-a b.onnx", Sha256({}), {{"komi", "7"}}, "wait", "0.2"};
  EXPECT_EQ(ParseOffer(FormatOffer(offer), "url"), offer);
  EXPECT_THROW(ParseOffer(R"({"version": 2})", "url"), Dismissed);
  EXPECT_ERROR(ParseOffer("<html>Log in</html>", "url"), "url: this is no offer");
  EXPECT_ERROR(ParseOffer(std::string(60'000, '['), "url"), "this is no offer");
  for (const char* model : {"../a.minigo", "/a.minigo", ".a.minigo", "a.sh", "a\n.minigo"}) {
    offer.model = model;
    EXPECT_ERROR(ParseOffer(FormatOffer(offer), "url"), "malformed") << model;
  }
  EXPECT_FALSE(IsPortableName("caf\xe9"));
  EXPECT_TRUE(IsPortableName("caf\xc3\xa9"));
}

TEST(Release, IsOrderedByItsNumbers) {
  EXPECT_LT(ParseRelease("0.9.1"), ParseRelease("0.10"));
  EXPECT_EQ(ParseRelease("1"), ParseRelease("1.0.0"));
  EXPECT_FALSE(ParseRelease("v1"));
}

TEST(Backoff, GrowsToItsLimitAndVaries) {
  Backoff backoff;
  EXPECT_LE(backoff.Next(), Backoff::kFirst);
  for (int i = 0; i < 10; ++i) backoff.Next();
  const Seconds pause = backoff.Next();
  EXPECT_GE(pause, Backoff::kLongest / 2);
  EXPECT_LE(pause, Backoff::kLongest);
  EXPECT_NE(pause, backoff.Next());
}

TEST(Tokens, AreReadAsPeopleSaveThem) {
  const test::TempDir dir;
  test::Write(dir / "t", "\xef\xbb\xbf# Ours\r\n\r\n  first\t# Ada's laptop \r\nse#cond\r\nthird");
  EXPECT_EQ(ReadToken(dir / "t"), "first");
  TokenList tokens(dir / "t");
  EXPECT_EQ(tokens.NameOf("first"), "Ada's laptop");
  EXPECT_EQ(tokens.NameOf("se#cond"), "token-2");
  for (const char* other : {"", "FIRST", "firs", "# Ours"}) EXPECT_FALSE(tokens.NameOf(other));

  // The others keep their names, and a line of another form admits nobody.
  test::Write(dir / "t", "third\nfirst second\n");
  EXPECT_TRUE(test::Eventually([&] { return !tokens.NameOf("first"); }));
  EXPECT_EQ(tokens.NameOf("third"), "token-3");
}

TEST(Tokens, NeverShowInAnError) {
  const test::TempDir dir;
  test::Write(dir / "t", "one\n\nname secret\n");
  const std::string error = test::ErrorOf([&] { const TokenList tokens(dir / "t"); });
  EXPECT_THAT(error, testing::HasSubstr("t: line 3: write a token"));
  EXPECT_THAT(error, testing::Not(testing::HasSubstr("secret")));
  test::Write(dir / "t", "# None yet\n");
  EXPECT_ERROR(ReadToken(dir / "t"), "holds no token");
}

}  // namespace
}  // namespace kifumill::remote

#include "preprocessing/example_view.h"

#include "base/error.h"
#include "proto/example.pb.h"
#include "tests/support/testing.h"

namespace kifumill::preprocessing {
namespace {

Example FullExample() {
  return {.x = std::vector<uint8_t>(25, 1),
          .pi = std::vector(26, 0.25F),
          .outcome = 1,
          .q = 0.5F,
          .n = -1,
          .provenance = Provenance{.game = 1 << 20, .worker = "w", .move_number = 1, .komi = 7.5F},
          .ownership = std::vector<int8_t>(25, -1),
          .td_value = 1};
}

std::optional<Example> Parsed(std::string_view record) {
  try {
    return ExampleCodec().Parse(record);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string Field(int number, const std::string& content) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(content.size())} +
         content;
}

// What the library makes of a record, it writes in the one plain encoding.
TEST(ExampleView, ReadsEveryChangeOfOneByteAsProtocolBuffersDo) {
  const std::string sound = ExampleCodec().Serialize(FullExample());
  int accepted = 0;
  for (size_t at = 0; at < sound.size(); ++at) {
    EXPECT_FALSE(Parsed(sound.substr(0, at)));
    for (const int byte : {0, 1, 2, 5, 8, 10, 13, 18, 26, 34, 127, 128, 255}) {
      std::string changed = sound;
      changed[at] = static_cast<char>(byte);
      const std::optional<Example> ours = Parsed(changed);
      if (!ours) continue;
      proto::Example message;
      ASSERT_TRUE(message.ParseFromString(changed)) << at << " " << byte;
      const std::optional<Example> theirs = Parsed(message.SerializeAsString());
      // As bytes, since an unchecked float may now be NaN.
      ASSERT_EQ(ExampleCodec().Serialize(*ours), ExampleCodec().Serialize(theirs.value()));
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 1000);
}

TEST(ExampleView, TakesOtherEncodingsAndTheLastOfEqualKeys) {
  const std::string sound = ExampleCodec().Serialize(FullExample());
  const auto with = [&](const std::string& entry) {
    return Parsed(sound + Field(1, Field(1, entry)));
  };
  const std::string unpacked_float("\x0d\x00\x00\x80\xbf", 5);
  EXPECT_EQ(with(Field(2, Field(2, unpacked_float)) + Field(1, "outcome")).value().outcome, -1);
  EXPECT_EQ(with(Field(1, "n") + Field(2, Field(3, "\x08\x07")) + "\x20\x01").value().n, 7);
  EXPECT_EQ(with(Field(1, "n") + Field(2, Field(3, Field(1, "\x07\x08")))).value().n, std::nullopt);
  EXPECT_EQ(with(Field(1, "new") + Field(2, Field(1, Field(1, "?")))), FullExample());
  EXPECT_FALSE(with(Field(1, "outcome") + Field(2, Field(2, unpacked_float + unpacked_float))));
}

TEST(ExampleView, PassesOverOurKeysWithoutOurMark) {
  std::string record = ExampleCodec().Serialize(FullExample());
  record.replace(record.find("kifumill"), 8, "somebody");
  const Example example = Parsed(record).value();
  EXPECT_FALSE(example.provenance || example.td_value);
  EXPECT_THAT(example.ownership, testing::IsEmpty());
}

}  // namespace
}  // namespace kifumill::preprocessing

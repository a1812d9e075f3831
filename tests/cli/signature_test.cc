// A seeded run on one thread and the portable kernels plays the same games on every x86-64 machine
// with one toolchain.
// Later games depend on every earlier step of search, gather and training, so a change that should
// alter no behaviour must leave these hashes alone. One that means to alter it records new ones.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/files.h"
#include "base/random.h"
#include "preprocessing/record_reader.h"
#include "tests/support/process.h"

namespace kifumill::cli {
namespace {

std::string SignatureOf(std::vector<std::string> flags) {
  const test::TempDir run;
  flags.insert(flags.begin(),
               {"run", "--base_dir", run.path(), "--seed=1", "--threads=1", "--kernel=portable",
                "--precision=fp32", "--board_size=5", "--conv_width=8", "--fc_width=8",
                "--num_readouts=4", "--parallel_games=2", "--games_per_file=2", "--batch_size=16",
                "--steps_per_model=8", "--min_window=100", "--num_games=24", "--json"});
  const test::Outcome outcome = test::Kifumill(flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GE(outcome.json()["generations"], 4);

  // A sum, since the files' names and so their order are random.
  uint64_t signature = 0;
  for (const char* folder : {"data/selfplay", "data/holdout"}) {
    for (const Path& file : FindFiles(run / folder, preprocessing::IsRecordFileName)) {
      for (const preprocessing::Example& example : preprocessing::ReadExamples(file)) {
        const std::array numbers = {example.outcome, example.q.value(),
                                    example.td_value.value_or(0)};
        signature += Fingerprint(fmt::format("{}{}{}{}{}", AsBytes(example.x), AsBytes(example.pi),
                                             AsBytes(example.ownership), AsBytes(numbers),
                                             example.c.value()));
      }
    }
  }
  return fmt::format("{:016x}", signature);
}

// Another compiler or Highway rounds differently. There the run must still repeat itself.
void ExpectSignature(const std::vector<std::string>& flags, const std::string& recorded) {
  const bool is_recorded =
      std::string_view(KIFUMILL_TOOLCHAIN) == "x86_64 GNU 12.2.0 Highway 1.0.3";
  EXPECT_TRUE(is_recorded || !std::getenv("KIFUMILL_NO_SKIPS")) << KIFUMILL_TOOLCHAIN;
  EXPECT_EQ(SignatureOf(flags), is_recorded ? recorded : SignatureOf(flags));
}

TEST(Signature, OfTheFastRecipeIsAsRecorded) {
  ExpectSignature({"--recipe=fast", "--trunk_layers=2", "--grow_to=3", "--grow_steps=16"},
                  "70e52a0c4bc22e17");
}

TEST(Signature, OfTheStrongRecipeIsAsRecorded) {
  ExpectSignature({"--trunk_layers=2", "--grow_to=3", "--grow_steps=16"}, "9c45b286a6e3dd67");
  ExpectSignature(
      {"--trunk_layers=2", "--grow_to=3", "--grow_steps=16", "--train_ratio=2", "--window_share=0"},
      "962255fd776b13e7");
}

TEST(Signature, WithoutSymmetryAndSharperValuesIsAsRecorded) {
  ExpectSignature({"--trunk_layers=2", "--grow_to=3", "--grow_steps=16", "--nosymmetric",
                   "--td_lambda=0.97", "--td_sharpness=1", "--train_ratio=2", "--window_share=0"},
                  "ff129e1865e74fed");
}

TEST(Signature, OfPlainAlphaZeroIsAsRecorded) {
  ExpectSignature(
      {"--recipe=fast", "--input_features=agz", "--network=minigo", "--value_head=black",
       "--trunk_layers=1", "--search=puct", "--end_settled_games=false", "--record_ownership=false",
       "--td_lambda=1", "--optimizer=momentum", "--weight_decay=0", "--l2_strength=0.0001",
       "--average_steps=0"},
      "a102379934e0c68e");
}

}  // namespace
}  // namespace kifumill::cli

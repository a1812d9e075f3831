#include <nlohmann/json.hpp>

#include "net/model_file.h"
#include "tests/support/process.h"

namespace kifumill::cli {
namespace {

using ::testing::HasSubstr;

class NetworkCommandsTest : public ::testing::Test {
 protected:
  // A checkpoint in two parts, whose stem has one dead channel.
  NetworkCommandsTest() {
    net::Network network({.input = {5}, .trunk_layers = 1, .conv_width = 3, .fc_width = 2}, 1, {2});
    network.store()
        .Get("batch_normalization/gamma")
        .Assign(core::Tensor::Vector<float>({1, 0.0078125, -0.5}));
    network.Save(checkpoint_);
  }

  static nlohmann::json Summary(std::vector<std::string> words) {
    words.emplace_back("--json");
    const test::Outcome outcome = test::Kifumill(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.json();
  }

  static void ExpectRefusal(const std::vector<std::string>& words, int status, const char* text) {
    const test::Outcome outcome = test::Kifumill(words);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(text));
  }

  std::string In(const char* name) const { return dir_ / name; }

  test::TempDir dir_;
  std::string checkpoint_ = In("c");
};

TEST_F(NetworkCommandsTest, FreezingBootstrapsCheckpointGivesItsModel) {
  const std::string run = "--base_dir=" + In("run");
  const std::string model =
      Summary({"bootstrap", run, "--board_size=5", "--trunk_layers=1", "--conv_width=4",
               "--use_swish", "--input_layout=nchw", "--value_head=mover"})["model"];
  EXPECT_EQ(Summary({"freeze", run, "--output=" + In("m.minigo")})["output"], In("m.minigo"));
  EXPECT_TRUE(test::Read(In("m.minigo")) == test::Read(model));
}

TEST_F(NetworkCommandsTest, FreezeWritesEachForm) {
  for (const char* name : {"m.minigo", "m.pb", "saved"}) {
    Summary({"freeze", "--checkpoint=" + checkpoint_ + ".index", "--output=" + In(name)});
  }
  EXPECT_TRUE(exists(dir_ / "saved/saved_model.pb"));
  for (const char* name : {"m.minigo", "m.pb"}) {
    const nlohmann::json report = Summary({"inspect", In(name)});
    EXPECT_EQ(report["kind"], "model");
    EXPECT_EQ(report["ops"]["Conv2D"], 5);
    EXPECT_FALSE(report["ops"].contains("FusedBatchNorm"));
    EXPECT_EQ(Summary({"inspect", "--tensor=dense_2/kernel", In(name)})["values"],
              Summary({"inspect", "--tensor=dense_2/kernel", checkpoint_})["values"]);
  }
}

TEST_F(NetworkCommandsTest, FreezeRefusesWhatItCannotDo) {
  const std::string from = "--checkpoint=" + checkpoint_;
  const std::string to = "--output=" + In("m.minigo");
  ExpectRefusal({"freeze", from}, 2, "needs --output");
  ExpectRefusal({"freeze", from, to, "--use_swish"}, 2, "--use_swish does not fit");
  ExpectRefusal({"freeze", from + "x", to}, 1, "cx: there is no checkpoint");
  const std::string data = checkpoint_ + ".data-00000-of-00001";
  test::Write(data, test::Read(data).substr(0, 5000));
  ExpectRefusal({"freeze", from, to}, 1, "cut short");
  ExpectRefusal({"inspect", checkpoint_}, 1, "cut short");
  EXPECT_FALSE(exists(dir_ / "m.minigo"));
}

TEST_F(NetworkCommandsTest, InspectCountsParametersAndLiveChannels) {
  const nlohmann::json report = Summary({"inspect", checkpoint_});
  EXPECT_EQ(report["kind"], "checkpoint");
  const int kernels = 9 * 17 * 3 + 2 * 9 * 3 * 3 + 3 * 2 + 3;
  const int matrices = 50 * 26 + 25 * 2 + 2;
  EXPECT_EQ(report["parameters"], kernels + matrices + 3 * 2 * 3 + 26 + 2 + 1);
  EXPECT_EQ(report["multiplications"], 25 * kernels + matrices);

  const nlohmann::json& convolutions = report["convolutions"];
  EXPECT_EQ(convolutions[0]["gamma"], "batch_normalization/gamma");
  EXPECT_EQ(convolutions[0]["alive"], 2);
  EXPECT_EQ(convolutions[1]["alive_inputs"], 2);
  // The block's other branch brings the channel back, and the heads have no scale.
  EXPECT_EQ(convolutions[3]["alive_inputs"], 3);
  EXPECT_EQ(convolutions[3]["gamma"], nullptr);
  EXPECT_EQ(Summary({"inspect", "--alive_threshold=0.6", checkpoint_})["convolutions"][0]["alive"],
            1);
  EXPECT_THAT(test::Kifumill({"inspect", checkpoint_}).out,
              HasSubstr("float32[3,3,17,3] in (2, 1, 1, 1) parts"));
}

TEST_F(NetworkCommandsTest, InspectPrintsOneTensor) {
  const nlohmann::json tensor =
      Summary({"inspect", "--tensor=batch_normalization/gamma", checkpoint_});
  EXPECT_EQ(tensor["dtype"], "float32");
  EXPECT_EQ(tensor["shape"].dump(), "[3]");
  EXPECT_EQ(tensor["values"].dump(), "[1.0,0.0078125,-0.5]");
  ExpectRefusal({"inspect", "--tensor=lost", checkpoint_}, 1, "no tensor \"lost\"");
}

TEST_F(NetworkCommandsTest, InspectTakesFilesThatHoldNoNetwork) {
  SKIP_WITHOUT_FIXTURES();
  EXPECT_EQ(Summary({"inspect", test::Fixture("core/partitioned")})["variables"].size(), 6);
  EXPECT_EQ(Summary({"inspect", test::Fixture("core/cube.pb")})["ops"]["Pow"], 1);
}

TEST_F(NetworkCommandsTest, BootstrapTakesMinigosSpellingOfItsFlags) {
  Summary({"bootstrap", "--base_dir", In("run"), "--board_size=5", "--trunk_layers=1",
           "--use_SE_bias"});
  EXPECT_THAT(Summary({"inspect", In("run/checkpoints")})["network"].get<std::string>(),
              HasSubstr("squeeze-and-excitation"));
}

}  // namespace
}  // namespace kifumill::cli

#include "play/server.h"

#include <future>

#include <nlohmann/json.hpp>

#include "tests/support/status_client.h"
#include "tests/support/tiny_network.h"

namespace kifumill::play {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

class PlayServerTest : public testing::Test {
 protected:
  PlayServerTest() {
    test::WriteTinyModel(dir_ / "000001-a.minigo");
    server_.emplace("0", monitor::HttpOptions(),
                    store::ModelFollower(dir_.path(), {net::Precision::kFp32}),
                    arena::BotOptions{.resign_threshold = 1}, 1);
    url_ = server_->http().url();
  }

  std::string Post(std::string_view name, std::string_view body,
                   std::string_view headers = "Content-Type: application/json") const {
    return test::Exchange(url_, fmt::format("POST /api/{} HTTP/1.1\r\n{}\r\nConnection: close\r\n"
                                            "Content-Length: {}\r\n\r\n{}",
                                            name, headers, body.size(), body));
  }
  static json BodyOf(const std::string& response) {
    EXPECT_THAT(response, StartsWith("HTTP/1.1 200"));
    return json::parse(response.substr(response.find("\r\n\r\n")));
  }
  json Call(std::string_view name, const json& request) const {
    return BodyOf(Post(name, request.dump()));
  }
  json Open(std::string_view sgf) const {
    return BodyOf(Post("open", sgf, "Content-Type: application/x-go-sgf"))["game"];
  }

  test::TempDir dir_;
  std::optional<Server> server_;
  std::string url_;
};

TEST_F(PlayServerTest, AGameSurvivesSavingAndOpening) {
  const json game = Open("(;SZ[5]PB[<b>\\]]RE[B+1]AB[aa]C[hi];W[bb]C[there];AE[aa]PL[W];W[])");
  EXPECT_EQ(game["komi"], 7.5);
  EXPECT_EQ(game["black"], "<b>]");
  EXPECT_EQ(Open(Call("save", {{"game", game}})["sgf"].get<std::string>()), game);
  const json back = Call("take-back", {{"game", game}, {"moves", 1}});
  EXPECT_EQ(back["frames"].back()["to_play"], "white");
  EXPECT_EQ(back["frames"].back()["stones"], "......w" + std::string(18, '.'));
}

TEST_F(PlayServerTest, TheModelRepliesAndAPlayerCorrectsTheCount) {
  const json game = Open("(;SZ[5]KM[0.5]AB[ab:eb][ad:ed][ba][da][be][de]AW[cc][bc])");
  EXPECT_EQ(Call("reply", {{"game", game}, {"readouts", 2}})["frames"].size(), 2);
  const json count = Call("count", {{"game", game}});
  EXPECT_EQ(count["dead"], json({11, 12}));
  EXPECT_EQ(count["result"], "B+24.5");
  EXPECT_EQ(Call("count", {{"game", game}, {"dead", count["dead"]}, {"toggle", 12}})["result"],
            "B+17.5");
}

TEST_F(PlayServerTest, AGameKeepsItsRulesAndIsCountedByThem) {
  const json japanese =
      Open("(;SZ[5]RU[Japanese]KM[0.5]AB[ab:eb][ad:ed][ba][da][be][de]AW[cc][bc])");
  EXPECT_EQ(japanese["rules"], "japanese");
  EXPECT_EQ(Call("count", {{"game", japanese}})["result"], "B+12.5");

  const json empty = {{"size", 9}, {"komi", 0.5}, {"rules", "chinese"}, {"nodes", json::array()}};
  const json game = Call("new", {{"game", empty}, {"handicap", 3}})["game"];
  const std::string sgf = Call("save", {{"game", game}})["sgf"];
  EXPECT_THAT(sgf, testing::HasSubstr("RU[Chinese]\nSZ[9]KM[0.5]HA[3]"));
  EXPECT_EQ(Open(sgf), game);
}

TEST_F(PlayServerTest, ANewGameMeetsTheNewestModel) {
  test::WriteTinyModel(dir_ / "000002-b.minigo");
  EXPECT_EQ(Call("model", json::object())["name"], "000002-b");
}

TEST_F(PlayServerTest, NoOtherSiteCanDriveIt) {
  const std::string type = "Content-Type: application/json\r\n";
  for (const auto& [headers, status] :
       std::map<std::string, int>{{type + "Host: localhost:1\r\nOrigin: http://localhost:1", 200},
                                  {type + "Host: localhost:1\r\nOrigin: http://localhost:2", 403},
                                  {type + "Host: localhost:1\r\nOrigin: null", 403},
                                  {type + "Host: site.example\r\nOrigin: http://site.example", 421},
                                  {"Content-Type: text/plain", 415}}) {
    EXPECT_THAT(Post("model", "{}", headers), StartsWith(fmt::format("HTTP/1.1 {}", status)));
  }
  EXPECT_THAT(test::Exchange(url_, "OPTIONS /api/model HTTP/1.1\r\n\r\n"),
              StartsWith("HTTP/1.1 405"));
}

TEST_F(PlayServerTest, BadRequestsGetTheirCause) {
  const json game = Open("(;SZ[5];B[aa])");
  json off_board = game;
  off_board["nodes"].back()["move"]["point"] = 26;
  const auto refusal = [&](std::string_view name, const json& request) {
    const std::string response = Post(name, request.dump());
    EXPECT_THAT(response, StartsWith("HTTP/1.1 400"));
    return response;
  };
  EXPECT_THAT(refusal("play", {{"game", game}, {"move", 0}}), HasSubstr("A5 is on an occupied"));
  EXPECT_THAT(refusal("save", {{"game", off_board}}), HasSubstr("from 0 to 25"));
  EXPECT_THAT(refusal("reply", {{"game", game}, {"readouts", 1e6}}), HasSubstr("to 20000"));
  EXPECT_THAT(refusal("count", {{"game", Open("(;SZ[9])")}}), HasSubstr("fits only 5x5"));
  EXPECT_THAT(refusal("judge", {{"game", 3}}), HasSubstr("malformed"));
  EXPECT_THAT(Post("new", std::string(100'000, '[')), HasSubstr("nests too deep"));
}

TEST_F(PlayServerTest, ServesThePageBesideASearch) {
  const std::string request = json{{"game", Open("(;SZ[5])")}, {"readouts", 500}}.dump();
  auto thinking = std::async(std::launch::async, [&] { return Post("reply", request); });
  EXPECT_THAT(test::Exchange(url_, "GET /board.js HTTP/1.1\r\n\r\n"), HasSubstr("drawBoard"));
  EXPECT_THAT(thinking.get(), StartsWith("HTTP/1.1 200"));
}

}  // namespace
}  // namespace kifumill::play

// A worker's side against a real server, in one process.

#include "remote/home/home.h"
#include "remote/worker/membership.h"
#include "tests/remote/home_fixture.h"
#include "tests/support/process.h"

namespace kifumill::remote {
namespace {

using test::Eventually;

class JoiningTest : public HomeTest {
 protected:
  JoiningTest() {
    test::Write(dir_ / "tokens", "a-long-enough-token # ours\n");
    StartServer();
  }

  void StartServer(const std::string& min_release = "") {
    StopServer();
    home_.emplace(HomeOptions{.run = run_,
                              .publisher = {.setting_names = {"komi"}, .min_release = min_release},
                              .tokens = std::make_shared<TokenList>(dir_ / "tokens")});
    home_->Start();
    monitor::HttpOptions options;
    home_->Equip(options);
    options.body_bytes = body_bytes_;
    const std::string port = url_.empty() ? "0" : url_.substr(url_.rfind(':') + 1);
    server_.emplace(port, [](std::string_view) { return monitor::Response(); }, options);
    url_ = BaseUrl(server_->url(), "");
  }
  void StopServer() {
    server_.reset();
    home_.reset();
  }

  std::unique_ptr<Membership> Join(const std::string& token = "a-long-enough-token") const {
    return Membership::Join({.link = LinkToServer(url_, token, {}),
                             .spools = dir_ / "spool",
                             .release = "0.1.0",
                             .max_spool_bytes = 300},
                            {});
  }
  static Path Finish(const Membership& member, int64_t id, std::string_view model = kModel) {
    Path file = member.spool().folder() / fmt::format("games/{}-host.{}.tfrecord.zz", id, model);
    WriteFileAtomically(file, FileOf(FitExample(id)));
    return file;
  }

  std::string url_;
  size_t body_bytes_ = kMaxParcelBytes;
  std::optional<Home> home_;
  std::optional<monitor::HttpServer> server_;
};

TEST_F(JoiningTest, FollowsModelsAndSettingsAndKeepsOnlyAFewModels) {
  const auto member = Join();
  for (const char* name : {"000002-b", "000003-c", "000004-d", "000005-e"}) {
    const Path model = AddModel(name);
    ASSERT_TRUE(Eventually([&] { return exists(member->spool().models() / model.filename()); }));
  }
  WriteFileAtomically(run_.manifest(), store::FormatManifest({{"komi", "2"}}));
  ASSERT_TRUE(Eventually([&] { return member->offer().settings.contains("komi"); }));
  EXPECT_EQ(test::FilesUnder(member->spool().models()).size(), 4);
  EXPECT_ERROR(member->spool().StoreModel(offer(), "other bytes"), "hash");
}

TEST_F(JoiningTest, RidesOutAnAbsentServerAndPausesAtAFullSpool) {
  const auto member = Join();
  StopServer();
  for (const int id : {1, 2, 3}) Finish(*member, id);
  ASSERT_TRUE(Eventually([&] { return !member->reason_to_wait().empty(); }));
  StartServer();
  ASSERT_TRUE(Eventually([&] { return member->reason_to_wait().empty(); }));
  EXPECT_TRUE(member->Drain({}, Seconds(1)));
  EXPECT_EQ(Arrived(), gather::Sequence(1, 3));
  EXPECT_EQ(member->totals().uploaded_games, 3);
  EXPECT_EQ(home_->senders().at("ours").games, 3);
}

TEST_F(JoiningTest, WorkersShareARootAndOneSendsWhatOthersLeft) {
  auto first = Join();
  auto second = Join();
  EXPECT_NE(first->spool().folder(), second->spool().folder());
  StopServer();
  Finish(*first, 1);
  Finish(*second, 2);
  first.reset();
  second.reset();
  StartServer();
  EXPECT_TRUE(Join()->Drain({}, Seconds(1)));
  EXPECT_EQ(Arrived(), gather::Sequence(1, 2));
}

TEST_F(JoiningTest, KeepsWhatIsRefusedOrDamagedAndSendsTheRest) {
  const auto member = Join();
  Finish(*member, 1, "000009-unknown");
  WriteFileAtomically(member->spool().folder() / "games/2-host.m.tfrecord.zz", "rotten");
  Finish(*member, 3);
  EXPECT_TRUE(member->Drain({}, Seconds(1)));
  EXPECT_THAT(Arrived(), testing::ElementsAre(3));
  EXPECT_EQ(test::FilesUnder(member->spool().folder() / "refused").size(), 2);
}

TEST_F(JoiningTest, EndsWhenFileAfterFileIsRefused) {
  const auto member = Join();
  for (int id = 0; id < 20; ++id) Finish(*member, id, "000009-unknown");
  ASSERT_TRUE(Eventually([&] { return member->has_ended(); }));
  EXPECT_ERROR(member->ThrowIfDismissed(), "never published");
}

TEST_F(JoiningTest, HalvesAParcelThatAProxyFindsTooLarge) {
  const std::string small = FileOf(FitExample(1));
  const std::string large(2000, ' ');
  body_bytes_ = 2 * small.size();
  StartServer();
  const std::string id = Join()->offer().run;
  const Parcel parcel = {id,
                         {{Kind::kGames, "a", kModel, small},
                          {Kind::kGames, "b", kModel, small},
                          {Kind::kFullSgf, "c", kModel, large}}};
  const Receipt receipt = LinkToServer(url_, "a-long-enough-token", {})->Send(parcel, {});
  EXPECT_EQ(receipt.files, 3);
  EXPECT_THAT(receipt.refused, testing::ElementsAre(testing::Pair(2, testing::HasSubstr("413"))));
  EXPECT_EQ(Arrived().size(), 2);
}

TEST_F(JoiningTest, AWorkerThatIsTurnedAwayWritesNothing) {
  EXPECT_ERROR(Join("another-token"), "401: the token is wrong");
  StartServer("0.10");
  EXPECT_ERROR(Join(), "too old for the run, which wants 0.10");
  EXPECT_FALSE(exists(dir_ / "spool"));
}

TEST_F(JoiningTest, AWithdrawnTokenEndsTheWorkerAndItsGamesStay) {
  const auto member = Join();
  WriteFileAtomically(dir_ / "tokens", "a-different-long-token\n");
  EXPECT_ERROR(Join(), "withdrawn");
  const Path game = Finish(*member, 1);
  EXPECT_FALSE(member->Drain({}, Seconds(1)));
  EXPECT_ERROR(member->ThrowIfDismissed(), "withdrawn");
  EXPECT_TRUE(exists(game));
}

TEST_F(JoiningTest, GamesNeverGoToAnotherRunAtTheSameAddress) {
  const auto member = Join();
  StopServer();
  const Path game = Finish(*member, 1);
  test::Write(run_.remote() / "id", "0123456789abcdef\n");
  StartServer();
  ASSERT_TRUE(Eventually([&] { return member->has_ended(); }));
  EXPECT_ERROR(member->ThrowIfDismissed(), "another run");
  EXPECT_TRUE(Join()->Drain({}, Seconds(1)));
  EXPECT_TRUE(exists(game) && Arrived().empty());
}

}  // namespace
}  // namespace kifumill::remote

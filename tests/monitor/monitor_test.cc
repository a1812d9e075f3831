#include "monitor/monitor.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <deque>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "tests/support/process.h"

namespace kifumill::monitor {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

std::string PortOf(const std::string& url) {
  return std::to_string(std::stoi(url.substr(url.rfind(':') + 1)));
}

// Sends exactly the bytes that it is given.
class RawClient {
 public:
  RawClient(const std::string& url, std::string_view request)
      : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(std::stoi(PortOf(url))), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(send(socket_, request.data(), request.size(), MSG_NOSIGNAL), request.size());
  }
  RawClient(const RawClient&) = delete;
  ~RawClient() { close(socket_); }

  // Until the server closes the connection.
  std::string Reply() const {
    std::string reply;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = recv(socket_, buffer.data(), buffer.size(), 0)) > 0;) {
      reply.append(buffer.data(), count);
    }
    return reply;
  }

 private:
  int socket_;
};

std::string Get(const std::string& url, std::string_view target) {
  return RawClient(url, fmt::format("GET {} HTTP/1.1\r\nHost: localhost:80\r\n\r\n", target))
      .Reply();
}

Response Echo(std::string_view path) {
  if (path == "/throw") Fail("broken");
  return {.body = std::string(path)};
}

TEST(HttpServer, AnswersReadsAndRefusesTheRest) {
  const HttpServer server("0", Echo);
  EXPECT_THAT(server.url(), StartsWith("http://127.0.0.1:"));
  const auto reply = [&](const std::string& request) {
    return RawClient(server.url(), request).Reply();
  };
  EXPECT_THAT(Get(server.url(), "/a?b=c"), EndsWith("\r\n\r\n/a"));
  EXPECT_THAT(Get(server.url(), "/throw"), StartsWith("HTTP/1.1 500"));
  EXPECT_THAT(reply("HEAD /a HTTP/1.1\r\n\r\n"), EndsWith("Content-Length: 2\r\n\r\n"));
  EXPECT_THAT(reply("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(reply("PUT / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(reply("\x16\x03\x01 nonsense\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(Get(server.url(), "/" + std::string(100'000, 'x')), StartsWith("HTTP/1.1 431"));
}

TEST(HttpServer, AnswersOnlyToItsOwnNamesAndTakesAbsoluteTargets) {
  const HttpServer server("0", Echo, {.hosts = {"Proxy.Example"}});
  const auto status = [&](std::string_view target, std::string_view host) {
    const std::string request = fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\n\r\n", target, host);
    return RawClient(server.url(), request).Reply().substr(9, 3);
  };
  for (const char* host : {"127.0.0.1:1", "[::1]:1", "LocalHost", "proxy.example:443"}) {
    EXPECT_EQ(status("/", host), "200") << host;
  }
  EXPECT_EQ(status("/", "rebound.example"), "421");
  EXPECT_EQ(status("http://rebound.example/", "localhost"), "421");
  EXPECT_THAT(Get(server.url(), "HTTP://localhost:80/a?b"), EndsWith("\r\n\r\n/a"));
  EXPECT_THAT(Get(server.url(), "http://localhost"), EndsWith("\r\n\r\n/"));
}

TEST(Monitor, MakesACostlyStatusOnceForManyClients) {
  std::atomic<int> made = 0;
  const Monitor monitor("0", {.role = "gather",
                              .metrics = [] { return Metrics(); },
                              .details =
                                  [&] {
                                    ++made;
                                    SleepFor(Seconds(0.5), {});
                                    return "{}";
                                  }});
  std::deque<RawClient> crowd;
  for (int i = 0; i < 150; ++i)
    crowd.emplace_back(monitor.url(), "GET /status.json HTTP/1.1\r\n\r\n");
  EXPECT_THAT(Get(monitor.url(), "/healthz"), EndsWith("ok\n"));
  for (RawClient& client : crowd) EXPECT_THAT(client.Reply(), StartsWith("HTTP/1.1 200"));
  EXPECT_LT(made, 5);
}

TEST(HttpServer, SlowClientsLockNobodyOut) {
  const HttpServer server("0", Echo, {.connections = 4, .deadline = Seconds(1000)});
  std::deque<RawClient> slow;
  for (int i = 0; i < 20; ++i) slow.emplace_back(server.url(), "GET / HT");
  EXPECT_THAT(Get(server.url(), "/next"), EndsWith("/next"));
  EXPECT_EQ(slow.front().Reply(), "");
}

TEST(HttpServer, DropsAClientAtTheDeadline) {
  const HttpServer server("0", Echo, {.deadline = Seconds(0.05)});
  EXPECT_EQ(RawClient(server.url(), "GET / HT").Reply(), "");
}

// Admits all but /closed. It answers with the body, and keeps /later waiting.
class Parrot final : public Service {
 public:
  bool Serves(std::string_view path) const override { return path != "/"; }
  std::optional<Response> Refusal(const Request& head) override {
    return head.path == "/closed" ? std::optional(Response{.status = 401}) : std::nullopt;
  }
  void Serve(Request request, Reply reply) override {
    if (request.path != "/later") return reply({.body = request.body});
    waiting_.push_back(std::move(reply));
    ++kept;
  }
  void Close() override { waiting_.clear(); }

  std::atomic<int> kept = 0;

 private:
  std::vector<Reply> waiting_;
};

std::string Post(std::string_view path, size_t declared, std::string_view body,
                 std::string_view connection = "close") {
  return fmt::format("POST {} HTTP/1.1\r\nConnection: {}\r\nContent-Length: {}\r\n\r\n{}", path,
                     connection, declared, body);
}

TEST(HttpServer, GivesAServiceItsBodiesWithinTheLimits) {
  Parrot parrot;
  const HttpServer server(
      "0", Echo,
      {.deadline = Seconds(1000), .service = &parrot, .body_bytes = 90'000, .held_bytes = 100'000});
  const auto reply = [&](const std::string& request) {
    return RawClient(server.url(), request).Reply();
  };
  const std::string large(90'000, 'x');
  EXPECT_THAT(reply(Post("/a", 3, "one", "keep-alive") + Post("/a", large.size(), large)),
              testing::AllOf(HasSubstr("\r\n\r\noneHTTP/1.1 200"), EndsWith("\n" + large)));
  // None of these waits for the body.
  EXPECT_THAT(reply(Post("/closed", 10, "")), StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(reply(Post("/a", 90'001, "")), HasSubstr("the limit is 90000"));
  EXPECT_THAT(reply("POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"),
              StartsWith("HTTP/1.1 411"));

  // What is only declared holds no memory, but what waits for its answer does.
  const RawClient slow(server.url(), Post("/a", large.size(), "x"));
  const RawClient waiting(server.url(), Post("/later", large.size(), large));
  ASSERT_TRUE(test::Eventually([&] { return parrot.kept == 1; }));
  EXPECT_THAT(reply(Post("/a", large.size(), "")), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(reply(Post("/a", 2, "ok")), EndsWith("ok"));
}

TEST(HttpServer, DropsAnAdmittedClientThatStalls) {
  Parrot parrot;
  const HttpServer server("0", Echo,
                          {.deadline = Seconds(0.05), .service = &parrot, .body_bytes = 9});
  EXPECT_EQ(RawClient(server.url(), Post("/a", 9, "x")).Reply(), "");
}

TEST(HttpServer, NamesAnAddressThatItCannotUse) {
  const HttpServer server("127.0.0.1:0", Echo);
  EXPECT_ERROR(HttpServer(PortOf(server.url()), Echo), "Address already in use");
  for (const char* address : {"", "localhost", "70000", "::1", "http://localhost:80"}) {
    EXPECT_FALSE(IsListenAddress(address)) << address;
  }
  EXPECT_TRUE(IsListenAddress("[::1]:80"));
}

TEST(Monitor, ServesTheSameReadingsInBothFormats) {
  const std::string name = "<b>\"x\\\n\xff";
  const Monitor monitor("0", {"selfplay", [&] {
                                return Metrics{Gauge("rate", "Rate.", 1).For("worker", "a"),
                                               Counter("games", "Games.", 12),
                                               Gauge("rate", "Rate.", 0.5).For("worker", "b"),
                                               Info("model", "Model.", name)};
                              }});
  EXPECT_THAT(Get(monitor.url(), "/healthz"), EndsWith("ok\n"));
  EXPECT_THAT(Get(monitor.url(), "/page.js"), StartsWith("HTTP/1.1 404"));

  const std::string metrics = Get(monitor.url(), "/metrics");
  EXPECT_THAT(metrics, HasSubstr("counter\nkifumill_selfplay_games_total 12\n"));
  EXPECT_THAT(metrics, HasSubstr("{worker=\"a\"} 1\nkifumill_selfplay_rate{worker=\"b\"} 0.5\n"));
  EXPECT_THAT(metrics, HasSubstr("model_info{model=\"<b>\\\"x\\\\\\n\xef\xbf\xbd\"} 1\n"));

  const std::string reply = Get(monitor.url(), "/status.json");
  const auto status = nlohmann::json::parse(reply.substr(reply.find("\r\n\r\n")));
  EXPECT_EQ(status["version"], 1);
  EXPECT_EQ(status["role"], "selfplay");
  EXPECT_EQ(status["games"], 12);
  EXPECT_EQ(status["model"], "<b>\"x\\\n\xef\xbf\xbd");
}

TEST(Monitor, ReportsTroubleAndServesThePage) {
  const Monitor monitor("0", {.role = "gather",
                              .metrics = [] { return Metrics{}; },
                              .trouble = [] { return "the disk is full"; },
                              .details = [] { return R"({"models":[]})"; }});
  EXPECT_THAT(Get(monitor.url(), "/healthz"),
              testing::AllOf(StartsWith("HTTP/1.1 503"), EndsWith("the disk is full\n")));
  EXPECT_THAT(Get(monitor.url(), "/status.json"), HasSubstr(R"("models":[])"));
  EXPECT_THAT(Get(monitor.url(), "/"), HasSubstr("<title>kifumill</title>"));
}

}  // namespace
}  // namespace kifumill::monitor

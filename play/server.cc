#include "play/server.h"

#include <array>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/unique_name.h"
#include "monitor/page_files.h"
#include "play/rules_calls.h"
#include "play/thinker.h"

namespace kifumill::play {
namespace {

using monitor::Request;
using monitor::Response;
using nlohmann::json;

constexpr std::string_view kPrefix = "/api/";
constexpr size_t kMaxBodyBytes = 4 << 20;
constexpr int kMaxWaitingCalls = 32;

Response Refuse(int status, std::string_view cause) {
  return {.status = status, .body = fmt::format("{}\n", cause)};
}

json ParseCall(const std::string& body) {
  // Copying or comparing a value recurses as deep as it nests.
  return json::parse(body, [](int depth, json::parse_event_t, const json&) {
    if (depth > 8) Fail("the request nests too deep");
    return true;
  });
}

Response Answer(const std::function<json()>& call) {
  try {
    return {.content_type = "application/json",
            .body = call().dump(-1, ' ', false, json::error_handler_t::replace)};
  } catch (const Error& error) {
    return Refuse(400, error.what());
  } catch (const json::exception& error) {
    return Refuse(400, fmt::format("malformed request: {}", Excerpt(error.what(), 200)));
  } catch (const std::exception& error) {
    return Refuse(500, error.what());
  }
}

// Calls that need the network take turns on a thread of their own, so the others never wait.
class Calls final : public monitor::Service {
 public:
  Calls(store::ModelFollower models, const arena::BotOptions& bot, uint64_t seed,
        const go::Rules& rules)
      : rules_(rules),
        komi_(models.model()->komi().value_or(go::kDefaultKomi)),
        thinker_(std::move(models), bot, rules, seed, stop_.get_token()) {}

  bool Serves(std::string_view path) const override { return path.starts_with(kPrefix); }

  // A browser lets another site send these types only after asking by OPTIONS, which is refused.
  std::optional<Response> Refusal(const Request& head) override {
    if (head.method != "POST") return Refuse(405, "only POST is answered here");
    const std::string origin = head.header("origin");
    if (!origin.empty() && !Lowercase(origin).ends_with("://" + Lowercase(head.header("host")))) {
      return Refuse(403, "only this server's own page may call it");
    }
    const char* type = head.path == "/api/open" ? "application/x-go-sgf" : "application/json";
    if (!head.header("content-type").starts_with(type)) {
      return Refuse(415, fmt::format("the body must be {}", type));
    }
    return std::nullopt;
  }

  void Serve(Request request, Reply reply) override {
    static const std::map<std::string, json (*)(const json&)> kByRules = {
        {"new", NewGame}, {"play", PlayMove}, {"take-back", TakeBack}, {"save", Save}};
    static const std::map<std::string, json (Thinker::*)(const json&)> kByNetwork = {
        {"model", &Thinker::Describe},
        {"reply", &Thinker::Reply},
        {"judge", &Thinker::Judge},
        {"count", &Thinker::Count}};
    const std::string name = request.path.substr(kPrefix.size());
    if (name == "open") return reply(Answer([&] { return Open(request.body, komi_, rules_); }));
    if (kByRules.contains(name)) {
      return reply(Answer([&] { return kByRules.at(name)(ParseCall(request.body)); }));
    }
    if (!kByNetwork.contains(name)) return reply(Refuse(404, "there is no such call"));
    if (waiting_ >= kMaxWaitingCalls) return reply(Refuse(503, "the server is busy"));
    ++waiting_;
    post(*thread_, [this, call = kByNetwork.at(name), body = std::move(request.body), reply] {
      reply(Answer([&] { return (thinker_.*call)(ParseCall(body)); }));
      --waiting_;
    });
  }

  void Close() override {
    stop_.request_stop();
    thread_.reset();
  }

 private:
  const go::Rules rules_;
  const float komi_;
  std::stop_source stop_;
  Thinker thinker_;
  std::atomic<int> waiting_ = 0;
  std::optional<boost::asio::thread_pool> thread_{std::in_place, 1};
};

Response ServePage(std::string_view path) {
  static constexpr auto kFiles = std::to_array<monitor::PageFile>({
#include "page_files.inc"
  });
  if (auto own = monitor::ServeFrom(kFiles, path)) return *own;
  return ServeFrom(monitor::StatusPageFiles(), path).value_or(Refuse(404, "there is no such page"));
}

monitor::HttpOptions Equipped(monitor::HttpOptions options, monitor::Service& calls) {
  options.service = &calls;
  options.body_bytes = kMaxBodyBytes;
  // With any name allowed, a web site could point its own at this machine and pass for our page.
  options.hosts.insert(options.hosts.end(), {HostName(), HostName() + ".local"});
  return options;
}

}  // namespace

Server::Server(std::string_view address, monitor::HttpOptions http, store::ModelFollower models,
               const arena::BotOptions& bot, uint64_t seed, const go::Rules& rules)
    : calls_(std::make_unique<Calls>(std::move(models), bot, seed, rules)),
      http_(address, ServePage, Equipped(std::move(http), *calls_)) {}

Server::~Server() = default;

}  // namespace kifumill::play

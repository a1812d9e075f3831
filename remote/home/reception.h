#pragma once

#include <condition_variable>
#include <thread>

#include "monitor/http.h"
#include "remote/home/inbox.h"
#include "remote/tokens.h"

namespace kifumill::remote {

// The routes by which workers with a token join a run.
class Reception final : public monitor::Service {
 public:
  // All three must outlive it.
  Reception(TokenList& tokens, Publisher& publisher, Inbox& inbox);
  ~Reception() override { Close(); }

  bool Serves(std::string_view path) const override { return path.starts_with("/v1/"); }
  std::optional<monitor::Response> Refusal(const monitor::Request& head) override;
  void Serve(monitor::Request request, Reply reply) override;
  void Close() final;

  // Answers the workers that wait for an offer, if it has changed or their time is up. Call it
  // often, from any thread.
  void WakeWorkers();

  // Those that have asked for an offer and not yet had one, which is all that are connected.
  int64_t workers() const;
  int64_t refused_requests() const { return refused_requests_; }

 private:
  struct Waiter {
    monitor::Request request;
    Reply reply;
    Stopwatch waited = {};
  };

  std::optional<std::string> SenderOf(const monitor::Request& request);
  monitor::Response OfferFor(const monitor::Request& request);
  monitor::Response Receive(const monitor::Request& request);
  void Work(const std::stop_token& stop);

  TokenList& tokens_;
  Publisher& publisher_;
  Inbox& inbox_;
  std::atomic<int64_t> refused_requests_ = 0;

  mutable std::mutex waiters_mutex_;
  std::deque<Waiter> waiters_;  // All have the present offer.
  std::string offer_;
  std::string tag_;

  std::mutex deliveries_mutex_;
  std::condition_variable_any delivered_;
  std::deque<Waiter> deliveries_;
  std::vector<std::jthread> threads_;
};

}  // namespace kifumill::remote

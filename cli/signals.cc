#include "cli/signals.h"

#include <csignal>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace kifumill::cli {

struct StopOnSignal::Listener {
  boost::asio::io_context io;
  boost::asio::signal_set signals{io, SIGINT, SIGTERM};
  boost::asio::steady_timer grace{io};
  std::jthread thread;
};

StopOnSignal::StopOnSignal() : listener_(std::make_unique<Listener>()) {
  listener_->signals.async_wait([this](const boost::system::error_code& error, int) {
    if (error) return;
    source_.request_stop();
    // timeout(1) signals the process and then its group, which is still one request.
    listener_->grace.expires_after(std::chrono::seconds(1));
    listener_->grace.async_wait([this](const auto&) { listener_->signals.clear(); });
  });
  listener_->thread = std::jthread([this] { listener_->io.run(); });
}

StopOnSignal::~StopOnSignal() {
  listener_->io.stop();
  listener_->thread.join();
  // The command is finishing as it was asked to; a late repeat must not cut that short.
  if (!source_.stop_requested()) return;
  listener_->signals.clear();
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
}

}  // namespace kifumill::cli

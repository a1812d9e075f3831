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
  Listener& listener = *listener_;
  listener.signals.async_wait([this, &listener](const boost::system::error_code& error, int) {
    if (error) return;
    source_.request_stop();
    // timeout(1) signals the process and then its group, which is still one request.
    listener.grace.expires_after(std::chrono::seconds(1));
    listener.grace.async_wait([&listener](const auto&) { listener.signals.clear(); });
  });
  listener.thread = std::jthread([&io = listener.io](const std::stop_token& finished) {
    const std::stop_callback leave(finished, [&] { io.stop(); });
    io.run();
  });
}

StopOnSignal::~StopOnSignal() {
  listener_.reset();
  // The command is finishing as it was asked to; a late repeat must not cut that short.
  if (!source_.stop_requested()) return;
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
}

}  // namespace kifumill::cli

#include "cli/signals.h"

#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace kifumill::cli {

struct StopOnSignal::Listener {
  boost::asio::io_context io;
  boost::asio::signal_set signals{io, SIGINT, SIGTERM};
  std::jthread thread;
};

StopOnSignal::StopOnSignal() : listener_(std::make_unique<Listener>()) {
  listener_->signals.async_wait([this](const boost::system::error_code& error, int) {
    if (error) return;
    listener_->signals.clear();
    source_.request_stop();
  });
  listener_->thread = std::jthread([this] { listener_->io.run(); });
}

StopOnSignal::~StopOnSignal() {
  listener_->io.stop();
  listener_->thread.join();
}

}  // namespace kifumill::cli

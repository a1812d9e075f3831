#include "monitor/http_server.h"

#include <sys/resource.h>

#include <thread>

#include <boost/asio/io_context.hpp>

#include "base/error.h"
#include "base/text.h"
#include "monitor/connection.h"

namespace kifumill::monitor {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

struct HostAndPort {
  std::string host;
  uint16_t port;
};

std::optional<HostAndPort> SplitAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  const auto port = ParseNumber<uint16_t>(address.substr(colon + 1));
  if (!port) return std::nullopt;
  std::string_view host = colon == std::string_view::npos ? "" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":/") != std::string_view::npos) {
    return std::nullopt;
  }
  return HostAndPort{host.empty() ? "127.0.0.1" : std::string(host), *port};
}

// Takes as many descriptors as the system allows, and leaves some of them for the run's files.
void FitToDescriptors(HttpOptions& options) {
  constexpr size_t kForFiles = 256;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  const size_t sockets = std::max<size_t>(limit.rlim_cur, 2 * kForFiles) - kForFiles;
  options.connections = std::min(options.connections, sockets / 4);
  options.admitted_connections =
      std::min(options.admitted_connections, sockets - options.connections);
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const HostAndPort& address, Handler handler, HttpOptions given)
      : site_{std::move(handler), std::move(given)},
        acceptor_(io_,
                  *tcp::resolver(io_).resolve(address.host, std::to_string(address.port)).begin()),
        endpoint_(acceptor_.local_endpoint()) {
    HttpOptions& options = site_.options;
    if (endpoint_.address().is_loopback() || !options.hosts.empty()) {
      options.hosts.insert(options.hosts.end(), {"localhost", address.host});
    }
    for (std::string& host : options.hosts) host = Lowercase(host);
    if (!options.certificate.empty()) site_.tls = ServerTls(options.certificate, options.key);
    if (options.service) FitToDescriptors(options);
    Accept();
    thread_ = std::jthread([this] { io_.run(); });
  }

  ~Listener() {
    io_.stop();
    thread_.join();
    if (site_.options.service) site_.options.service->Close();
  }

  const tcp::endpoint& endpoint() const { return endpoint_; }
  bool has_tls() const { return site_.tls.has_value(); }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {
        // Most likely out of descriptors; asking again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](error_code) { Accept(); });
      }
      std::make_shared<Connection>(std::move(socket), site_)->Start();
      Accept();
    });
  }

  Site site_;
  asio::io_context io_;  // Its handlers own the connections.
  tcp::acceptor acceptor_;
  const tcp::endpoint endpoint_;
  asio::steady_timer pause_{io_};
  std::jthread thread_;
};

HttpServer::HttpServer(std::string_view address, Handler handler, HttpOptions options) {
  const auto parts = SplitAddress(address);
  if (!parts) Fail("cannot listen on \"{}\": give HOST:PORT, or just a port", address);
  try {
    listener_ = std::make_unique<Listener>(*parts, std::move(handler), std::move(options));
  } catch (const boost::system::system_error& error) {
    Fail("cannot listen on {}: {}", address, error.code().message());
  }
  const asio::ip::address host = listener_->endpoint().address();
  url_ = fmt::format("{}://{}:{}/", listener_->has_tls() ? "https" : "http",
                     host.is_v6() ? "[" + host.to_string() + "]" : host.to_string(),
                     listener_->endpoint().port());
}

HttpServer::~HttpServer() = default;

bool HttpServer::is_on_loopback() const { return listener_->endpoint().address().is_loopback(); }

bool IsListenAddress(std::string_view address) { return SplitAddress(address).has_value(); }

void CheckCertificate(const Path& certificate, const Path& key) { ServerTls(certificate, key); }

}  // namespace kifumill::monitor

#include "monitor/http_server.h"

#include <list>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "base/error.h"
#include "base/text.h"

namespace kifumill::monitor {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

// The browser itself then keeps the page from loading anything from outside, or running a name.
constexpr const char* kContentPolicy = "default-src 'self'; img-src data:; frame-ancestors 'none'";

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

}  // namespace

bool IsAddressedToUs(std::string_view authority, std::span<const std::string> hosts) {
  if (hosts.empty() || authority.empty() || authority.starts_with('[')) return true;
  const std::string host = Lowercase(authority.substr(0, authority.find(':')));
  error_code not_numeric;
  asio::ip::make_address(host, not_numeric);
  return !not_numeric || std::ranges::find(hosts, host) != hosts.end();
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const HttpServer::Handler& handler, const HttpLimits& limits)
      : socket_(std::move(socket)),
        deadline_(socket_.get_executor()),
        handler_(handler),
        limits_(limits) {}

  void Start() {
    deadline_.expires_after(std::chrono::duration_cast<std::chrono::nanoseconds>(limits_.deadline));
    deadline_.async_wait([weak = weak_from_this()](error_code) {
      if (const auto self = weak.lock()) self->Close();
    });
    parser_.header_limit(limits_.header_bytes);
    http::async_read_header(
        socket_, buffer_, parser_,
        [self = shared_from_this()](error_code error, size_t) { self->Send(self->Answer(error)); });
  }

  void Close() {
    error_code already_closed;
    std::ignore = socket_.close(already_closed);
  }

 private:
  Response Answer(error_code error) {
    if (error == http::error::header_limit) return {.status = 431, .body = "request too large\n"};
    if (error == http::error::body_limit) return {.status = 413, .body = "request too large\n"};
    if (error) return {.status = 400, .body = "malformed request\n"};
    const auto& request = parser_.get();
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      return {.status = 405, .body = "this server is read-only\n"};
    }
    std::string_view target = request.target();
    target = target.substr(0, target.find('?'));
    std::string_view authority = request[http::field::host];
    if (constexpr std::string_view kScheme = "http://"; Lowercase(target).starts_with(kScheme)) {
      target.remove_prefix(kScheme.size());
      authority = target.substr(0, target.find('/'));
      target = target == authority ? "/" : target.substr(authority.size());
    }
    if (!IsAddressedToUs(authority, limits_.hosts)) {
      return {.status = 421, .body = "this server has no such name; see --allowed_hosts\n"};
    }
    try {
      return handler_(target);
    } catch (const std::exception& failure) {
      return {.status = 500, .body = fmt::format("{}\n", failure.what())};
    }
  }

  void Send(Response answer) {
    response_.result(answer.status);
    response_.set(http::field::content_type, answer.content_type);
    response_.set(http::field::allow, "GET, HEAD");
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", kContentPolicy);
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(false);
    response_.content_length(answer.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(answer.body);
    http::async_write(socket_, response_, [self = shared_from_this()](error_code error, size_t) {
      std::ignore = self->socket_.shutdown(tcp::socket::shutdown_send, error);
      self->Linger();
    });
  }

  // Closing with input unread would reset the connection, and the client might miss the answer.
  void Linger() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(4096),
                            [self = shared_from_this()](error_code error, size_t) {
                              if (!error) self->Linger();
                            });
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  const HttpServer::Handler& handler_;
  const HttpLimits& limits_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
};

class HttpServer::Listener {
 public:
  Listener(const HostAndPort& address, Handler handler, HttpLimits limits)
      : handler_(std::move(handler)),
        limits_(std::move(limits)),
        acceptor_(io_,
                  *tcp::resolver(io_).resolve(address.host, std::to_string(address.port)).begin()),
        endpoint_(acceptor_.local_endpoint()) {
    if (endpoint_.address().is_loopback() || !limits_.hosts.empty()) {
      limits_.hosts.insert(limits_.hosts.end(), {"localhost", address.host});
    }
    for (std::string& host : limits_.hosts) host = Lowercase(host);
    Accept();
    thread_ = std::jthread([this] { io_.run(); });
  }
  ~Listener() { io_.stop(); }

  const tcp::endpoint& endpoint() const { return endpoint_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {
        // Most likely out of descriptors; asking again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](error_code) { Accept(); });
      }
      connections_.remove_if([](const auto& connection) { return connection.expired(); });
      if (connections_.size() >= limits_.connections) {
        connections_.front().lock()->Close();
        connections_.pop_front();
      }
      const auto connection = std::make_shared<Connection>(std::move(socket), handler_, limits_);
      connection->Start();
      connections_.push_back(connection);
      Accept();
    });
  }

  const Handler handler_;
  HttpLimits limits_;
  asio::io_context io_;
  tcp::acceptor acceptor_;
  const tcp::endpoint endpoint_;
  asio::steady_timer pause_{io_};
  std::list<std::weak_ptr<Connection>> connections_;  // Oldest first.
  std::jthread thread_;
};

HttpServer::HttpServer(std::string_view address, Handler handler, HttpLimits limits) {
  const auto parts = SplitAddress(address);
  if (!parts) Fail("cannot listen on \"{}\": give HOST:PORT, or just a port", address);
  try {
    listener_ = std::make_unique<Listener>(*parts, std::move(handler), std::move(limits));
  } catch (const boost::system::system_error& error) {
    Fail("cannot listen on {}: {}", address, error.code().message());
  }
  const asio::ip::address host = listener_->endpoint().address();
  url_ =
      fmt::format("http://{}:{}/", host.is_v6() ? "[" + host.to_string() + "]" : host.to_string(),
                  listener_->endpoint().port());
}

HttpServer::~HttpServer() = default;

bool IsListenAddress(std::string_view address) { return SplitAddress(address).has_value(); }

}  // namespace kifumill::monitor

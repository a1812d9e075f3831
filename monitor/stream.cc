#include "monitor/stream.h"

#include <boost/asio/write.hpp>

#include "base/error.h"
#include "base/files.h"

namespace kifumill::monitor {

namespace asio = boost::asio;
using boost::system::error_code;

asio::ssl::context ServerTls(const Path& certificate, const Path& key) {
  constexpr uint64_t kMaxPemBytes = 1 << 20;
  asio::ssl::context tls(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  // Or else OpenSSL would ask for one on the terminal.
  tls.set_password_callback([](size_t, auto) { return std::string(); });
  error_code error;
  if (tls.use_certificate_chain(asio::buffer(ReadFile(certificate, kMaxPemBytes)), error)) {
    throw Error(certificate, "it holds no usable certificate in PEM form: " + error.message());
  }
  if (tls.use_private_key(asio::buffer(ReadFile(key, kMaxPemBytes)), tls.pem, error) ||
      SSL_CTX_check_private_key(tls.native_handle()) != 1) {
    throw Error(key, "it does not hold the certificate's key, in PEM form and without a password");
  }
  return tls;
}

Stream::Stream(asio::ip::tcp::socket socket) : socket_(std::move(socket)) {
  error_code already_closed;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), already_closed);
}

void Stream::StartTls(asio::ssl::context& context, Done done) {
  tls_.emplace(socket_, context);
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [this, done = std::move(done)](error_code error) {
                          if (error) tls_.reset();
                          done(error, 0);
                        });
}

void Stream::ReadSome(asio::mutable_buffer buffer, Done done) {
  if (tls_) return tls_->async_read_some(buffer, std::move(done));
  socket_.async_read_some(buffer, std::move(done));
}

void Stream::Write(std::string_view bytes, Done done) {
  if (tls_) return asio::async_write(*tls_, asio::buffer(bytes), std::move(done));
  asio::async_write(socket_, asio::buffer(bytes), std::move(done));
}

void Stream::StopSending() {
  tls_.reset();
  error_code already_closed;
  std::ignore = socket_.shutdown(asio::socket_base::shutdown_send, already_closed);
}

void Stream::Close() {
  error_code already_closed;
  std::ignore = socket_.close(already_closed);
}

}  // namespace kifumill::monitor

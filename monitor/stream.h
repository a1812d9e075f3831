#pragma once

#include <functional>
#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>

#include "base/file_system.h"

namespace kifumill::monitor {

// For a server with this certificate chain and key. Throws, naming the file that is unusable.
boost::asio::ssl::context ServerTls(const Path& certificate, const Path& key);

// The server's end of a TCP connection, in the clear or under TLS. One operation at a time.
class Stream {
 public:
  using Done = std::function<void(boost::system::error_code, size_t bytes)>;

  explicit Stream(boost::asio::ip::tcp::socket socket);

  // If the handshake fails, the stream goes on in the clear.
  void StartTls(boost::asio::ssl::context& context, Done done);
  void ReadSome(boost::asio::mutable_buffer buffer, Done done);
  void Write(std::string_view bytes, Done done);
  // Tells the client that nothing more will come. Reads then give its bytes undeciphered.
  void StopSending();
  // Fails the operation under way, and all later ones.
  void Close();

  boost::asio::any_io_executor executor() { return socket_.get_executor(); }

 private:
  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
};

}  // namespace kifumill::monitor

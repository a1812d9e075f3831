#pragma once

#include <vector>

#include "base/clock.h"
#include "base/file_system.h"
#include "monitor/http.h"

namespace kifumill::monitor {

struct HttpOptions {
  size_t header_bytes = 8 << 10;
  // Beyond these, the oldest is dropped, so that idle clients cannot lock others out.
  size_t connections = 256;
  // For a whole request and its response. A client of the service gets it afresh for each 32 KB.
  Seconds deadline{10};
  // Names that a request may be addressed to, beside numeric ones, localhost and the one listened
  // on. Any other could be a web site's, pointed at this machine to read it. A server that is open
  // to the network takes every name unless this has some, since it cannot know its own.
  std::vector<std::string> hosts = {};

  // PEM files. With them, the server speaks only TLS.
  Path certificate = {};
  Path key = {};

  // It must outlive the server. The limits below are for the clients that it has admitted.
  Service* service = nullptr;
  size_t body_bytes = 0;
  // Of all bodies that are arriving or unanswered. A request beyond it is told to come back.
  size_t held_bytes = 192 << 20;
  // Or fewer, if the process may not open so many files.
  size_t admitted_connections = 50'000;
};

// An HTTP server on a thread of its own. Outside the routes of a service it is read-only: it
// answers GET and HEAD, one request a connection.
class HttpServer {
 public:
  // Gets the path without its query. An exception becomes status 500.
  using Handler = std::function<Response(std::string_view path)>;

  // `address` is "HOST:PORT", "[IPV6]:PORT" or just a port, which is then on loopback. Port 0 takes
  // a free one. Throws if the address is malformed or taken, or the certificate unusable.
  HttpServer(std::string_view address, Handler handler, HttpOptions options = {});
  ~HttpServer();

  // Such as "http://127.0.0.1:8080/".
  const std::string& url() const { return url_; }
  bool is_on_loopback() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  std::string url_;
};

// Whether HttpServer can make sense of `address`.
bool IsListenAddress(std::string_view address);

// Throws what HttpServer would of these two files.
void CheckCertificate(const Path& certificate, const Path& key);

}  // namespace kifumill::monitor

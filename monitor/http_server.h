#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"

namespace kifumill::monitor {

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body = {};
};

struct HttpLimits {
  size_t header_bytes = 8 << 10;
  // Beyond these, the oldest is dropped, so that idle clients cannot lock others out.
  size_t connections = 256;
  // For a whole request and its response.
  Seconds deadline{10};
  // Names that a request may be addressed to, beside numeric ones, localhost and the one listened
  // on. Any other could be a web site's, pointed at this machine to read it. A server that is open
  // to the network takes every name unless this has some, since it cannot know its own.
  std::vector<std::string> hosts = {};
};

// A read-only HTTP server on a thread of its own. It answers GET and HEAD, one request a
// connection, and takes no request bodies.
class HttpServer {
 public:
  // Gets the path without its query. An exception becomes status 500.
  using Handler = std::function<Response(std::string_view path)>;

  // `address` is "HOST:PORT", "[IPV6]:PORT" or just a port, which is then on loopback. Port 0 takes
  // a free one. Throws if the address is malformed or taken.
  HttpServer(std::string_view address, Handler handler, HttpLimits limits = {});
  ~HttpServer();

  // Such as "http://127.0.0.1:8080/".
  const std::string& url() const { return url_; }

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  std::string url_;
};

// Whether HttpServer can make sense of `address`.
bool IsListenAddress(std::string_view address);

}  // namespace kifumill::monitor

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace kifumill::monitor {

struct Request {
  std::string method;
  std::string path;                                 // Without its query.
  std::map<std::string, std::string> headers = {};  // By their names in lower case.
  std::string body = {};

  std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body = {};
  // In place of `body`, for a large one that many clients get.
  std::shared_ptr<const std::string> shared_body = {};
  std::map<std::string, std::string> headers = {};
};

// The routes of a server that are for known clients only. Those may send a body, wait for their
// answer and keep their connection. The first three methods run on the server's thread.
class Service {
 public:
  // It may be called from any thread, once. If it is dropped instead, so is the connection.
  using Reply = std::function<void(Response)>;

  virtual ~Service() = default;
  virtual bool Serves(std::string_view path) const = 0;
  // Sees a request before its body is read. Empty admits it.
  virtual std::optional<Response> Refusal(const Request& head) = 0;
  virtual void Serve(Request request, Reply reply) = 0;
  // The server has stopped. On return, no Reply may be left.
  virtual void Close() = 0;
};

}  // namespace kifumill::monitor

#pragma once

#include <list>

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "monitor/http_server.h"
#include "monitor/stream.h"

namespace kifumill::monitor {

class Connection;

// What the connections of a server share. Only its thread may touch it while that runs.
struct Site {
  HttpServer::Handler handler;
  HttpOptions options;
  std::optional<boost::asio::ssl::context> tls = {};
  // Each oldest first. Strangers are those that the service has not admitted.
  std::list<Connection*> strangers = {};
  std::list<Connection*> admitted = {};
  size_t held_bytes = 0;
};

// One client. It lives for as long as it has an operation or a Reply under way.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(boost::asio::ip::tcp::socket socket, Site& site);
  ~Connection();

  void Start();

 private:
  void MoveTo(std::list<Connection*>* list);
  void Close();
  void SetDeadline(Seconds time);
  // Goes on with `next` once the buffer has more.
  void ReadMore(void (Connection::*next)());

  void AwaitRequest();
  void ReadHead();
  void Route();
  void Admit();
  void ReadBody();
  void Hold(size_t bytes);

  void Send(Response response, bool keep_alive = false);
  void WriteRest(std::string_view rest, bool keep_alive);
  void Linger();

  Site& site_;
  Stream stream_;
  boost::asio::steady_timer deadline_;
  std::list<Connection*>* list_ = nullptr;
  std::list<Connection*>::iterator place_;

  std::string unread_;
  std::optional<boost::beast::http::request_parser<boost::beast::http::empty_body>> parser_;
  Request request_;
  size_t body_bytes_ = 0;    // As the client has declared.
  size_t held_bytes_ = 0;    // Its share of the site's.
  size_t due_at_bytes_ = 0;  // The size of the body at which the deadline is next put off.
  std::string head_;
  std::shared_ptr<const std::string> body_;
};

}  // namespace kifumill::monitor

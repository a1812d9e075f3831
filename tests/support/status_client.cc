#include "tests/support/status_client.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include <fmt/format.h>

namespace kifumill::test {

namespace {

constexpr std::string_view kLoopback = "http://127.0.0.1:";

}  // namespace

std::string Exchange(const std::string& url, std::string_view request) {
  const int port = std::stoi(url.substr(url.find(kLoopback) + kLoopback.size()));
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  send(connection, request.data(), request.size(), MSG_NOSIGNAL);
  std::string response;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = recv(connection, buffer.data(), buffer.size(), 0)) > 0;) {
    response.append(buffer.data(), count);
  }
  close(connection);
  return response;
}

std::string FetchFrom(const Process& process, std::string_view path) {
  if (!Eventually([&] { return process.err().find(kLoopback) != std::string::npos; })) return "";
  return Exchange(process.err(), fmt::format("GET {} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n", path));
}

}  // namespace kifumill::test

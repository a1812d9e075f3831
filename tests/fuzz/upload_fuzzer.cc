#include <arpa/inet.h>
#include <sys/socket.h>

#include "base/atomic_file.h"
#include "base/compression.h"
#include "base/files.h"
#include "gather/gatherer.h"
#include "net/model_file.h"
#include "remote/home/home.h"
#include "tests/fuzz/fuzzing.h"

namespace kifumill::test {
namespace {

constexpr std::string_view kRunId = "0123456789abcdef";

// A 5x5 run with the model "m", which admits the token "t".
struct Target {
  Target() {
    FLAGS_minloglevel = google::GLOG_FATAL;
    net::Network network({.input = {5}, .trunk_layers = 0, .conv_width = 1, .fc_width = 1}, 1);
    net::ExportModel(network, run.models() / "m.minigo");
    WriteFileAtomically(run.remote() / "id", kRunId);
    WriteFileAtomically(run.base() / "tokens", "t");
    publisher.Refresh();
    tokens.emplace(run.base() / "tokens");
    reception.emplace(*tokens, publisher, inbox);
    server.emplace(
        "0", [](std::string_view) { return monitor::Response(); },
        monitor::HttpOptions{.service = &*reception, .body_bytes = 1 << 16});
  }
  ~Target() { RemoveAll(run.base()); }

  void Send(std::string_view bytes) const {
    const int port = std::stoi(server->url().substr(server->url().rfind(':') + 1));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    if (client < 0) std::abort();
    while (connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      PCHECK(errno == EINTR);  // By libFuzzer's alarm.
    }
    send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    shutdown(client, SHUT_WR);
    for (std::array<char, 4096> reply{}; recv(client, reply.data(), reply.size(), 0) > 0;) continue;
    close(client);
  }

  store::RunDirectory run{std::filesystem::temp_directory_path() /
                          fmt::format("fuzz-{}", getpid())};
  remote::Publisher publisher{run, {}};
  remote::Inbox inbox{run, publisher};
  std::optional<remote::TokenList> tokens;
  std::optional<remote::Reception> reception;
  std::optional<monitor::HttpServer> server;
};

}  // namespace

void Fuzz(std::string_view input) {
  static Target target;
  target.Send(input);
  Accepts([&] { target.inbox.Take(input, "fuzzer"); });

  // Few mutations pass a checksum, so the input is also taken as one record's payload, and as SGF.
  std::string record;
  preprocessing::AppendRecord(record, input);
  const std::string file = ZlibCompress(record, 1);
  const remote::Parcel parcel = {
      kRunId, {{remote::Kind::kGames, "n", "m", file}, {remote::Kind::kFullSgf, "n", "m", input}}};
  target.inbox.Take(FormatParcel(parcel), "fuzzer");

  // Whatever was let in, gather must take.
  const Path games = target.run.selfplay() / "m";
  if (is_empty(games)) return;
  CHECK(gather::Gatherer({.run = target.run, .memory_bytes = 4 << 20}).Flush().skipped.empty());
  for (const Path& folder : {games, target.run.chunks(), target.run.sgf()}) RemoveAll(folder);
  CreateDirectories(games);
}

}  // namespace kifumill::test

#include "tests/simulation/network.h"

namespace kifumill::simulation {

template <typename Request>
auto Network::Ask(const Request& request) {
  const auto result = std::make_shared<decltype(request())>();
  Send([result, request] { *result = request(); });
  return *result;
}

class Network::ServerLink final : public remote::Link {
 public:
  explicit ServerLink(Network& network) : network_(network) {}

  const std::string& url() const override { return url_; }
  Seconds parcel_interval() const override { return {}; }

  remote::Offer FetchOffer(const std::optional<remote::Offer>& /*known*/,
                           const std::stop_token& /*stop*/) override {
    const std::string text = Call([](const Server& server) {
      const std::optional<remote::Edition> edition = server.publisher.edition();
      if (!edition) throw Error("", "the run has no model yet", ErrorKind::kIo);
      return FormatOffer(edition->offer);
    });
    return remote::ParseOffer(text, url_);
  }

  std::string FetchModel(const remote::Offer& offer, const std::stop_token& /*stop*/) override {
    return Call([sha256 = offer.sha256](const Server& server) {
      const auto model = server.publisher.FindModel(sha256);
      if (!model) throw Error("", "the model is not offered", ErrorKind::kIo);
      return *model;
    });
  }

  remote::Receipt Send(const remote::Parcel& parcel, const std::stop_token& /*stop*/) override {
    const std::string text = Call([bytes = FormatParcel(parcel)](const Server& server) {
      return FormatReceipt(server.inbox.Take(bytes, "worker"));
    });
    return remote::ParseReceipt(text, url_);
  }

 private:
  std::string Call(const std::function<std::string(const Server&)>& route) {
    return network_.Ask([&machines = network_.machines_, route] {
      std::string answer;
      machines.OnServer([&](const Server& server) { answer = route(server); });
      return answer;
    });
  }

  Network& network_;
  const std::string url_ = "http://home";
};

class Network::FalseBucket final : public remote::Bucket {
 public:
  explicit FalseBucket(Network& network) : network_(network) {}

  const std::string& url() const override { return url_; }

  std::optional<std::string> Get(const std::string& key, size_t /*max_bytes*/,
                                 const std::stop_token& /*stop*/) override {
    return network_.Ask([this, key] {
      return objects_.contains(key) ? std::optional(objects_.at(key)) : std::nullopt;
    });
  }

  void Put(const std::string& key, std::string_view bytes,
           const std::stop_token& /*stop*/) override {
    network_.Send([this, key, owned = std::string(bytes)] { objects_[key] = owned; });
  }

  void Copy(const std::string& from, const std::string& to,
            const std::stop_token& /*stop*/) override {
    network_.Send([this, from, to] {
      if (objects_.contains(from)) objects_[to] = objects_.at(from);
    });
  }

  void Delete(const std::string& key, const std::stop_token& /*stop*/) override {
    network_.Send([this, key] { objects_.erase(key); });
  }

  Page List(const std::string& prefix, const std::string& page,
            const std::stop_token& /*stop*/) override {
    return network_.Ask([this, prefix, page] {
      constexpr size_t kPageSize = 3;
      Page listed;
      for (const auto& [key, bytes] : objects_) {
        if (!key.starts_with(prefix) || key <= page || !listed.next.empty()) continue;
        listed.objects.push_back({key, bytes.size()});
        if (listed.objects.size() == kPageSize) listed.next = key;
      }
      return listed;
    });
  }

 private:
  Network& network_;
  const std::string url_ = "s3://bucket/";
  std::map<std::string, std::string> objects_;
};

Network::Network(Machines& machines, const FaultRates& rates, Random random)
    : machines_(machines),
      rates_(rates),
      random_(random),
      bucket_(std::make_shared<FalseBucket>(*this)) {}

void Network::Send(const std::function<void()>& request) {
  const auto time_out = [] { throw Error("", "the request timed out", ErrorKind::kIo); };
  machines_.BeforeSending();
  if (machines_.Strikes(rates_.dropped_request, "dropped request")) time_out();
  if (machines_.Strikes(rates_.delayed_request, "delayed request")) {
    late_.push_back(request);
    time_out();
  }
  if (machines_.Strikes(rates_.repeated_request, "repeated request")) late_.push_back(request);
  request();
  if (machines_.Strikes(rates_.lost_reply, "lost reply")) time_out();
}

bool Network::DeliverLate() {
  if (late_.empty()) return false;
  std::swap(late_.front(), late_[random_.Below(late_.size())]);
  const std::function<void()> request = std::move(late_.front());
  late_.pop_front();
  try {
    request();
  } catch (const Error&) {
    return true;  // Nobody waits for the answer any more.
  }
  return true;
}

std::unique_ptr<remote::Link> Network::LinkToServer() {
  return std::make_unique<ServerLink>(*this);
}

}  // namespace kifumill::simulation

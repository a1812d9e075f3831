#pragma once

#include <deque>

#include "remote/home/inbox.h"
#include "remote/worker/link.h"
#include "tests/simulation/faults.h"

namespace kifumill::simulation {

// What a server does for its workers.
struct Server {
  remote::Publisher& publisher;
  remote::Inbox& inbox;
};

// A network that drops, delays and repeats requests, loses replies and cuts machines off, and the
// bucket that lies beyond it.
class Network {
 public:
  // What it needs of the cluster.
  class Machines {
   public:
    virtual ~Machines() = default;
    virtual bool Strikes(double rate, const std::string& fault) = 0;
    // The running machine is about to send. It may stall or die here; throws if it is cut off.
    virtual void BeforeSending() = 0;
    // Runs `work` on one of the servers. Throws if that is down, or dies meanwhile.
    virtual void OnServer(const std::function<void(const Server&)>& work) = 0;
  };

  // Both must outlive it.
  Network(Machines& machines, const FaultRates& rates, Random random);

  // Delivers `request` now, later, twice or never, so it must own all that it uses. Throws if the
  // sender hears of no success.
  void Send(const std::function<void()>& request);
  // One of the requests that are still on their way. False if there is none.
  bool DeliverLate();

  std::unique_ptr<remote::Link> LinkToServer();
  const std::shared_ptr<remote::Bucket>& bucket() const { return bucket_; }

 private:
  class ServerLink;
  class FalseBucket;

  // Send, for a request with a result.
  template <typename Request>
  auto Ask(const Request& request);

  Machines& machines_;
  const FaultRates& rates_;
  Random random_;
  std::deque<std::function<void()>> late_;
  std::shared_ptr<remote::Bucket> bucket_;
};

}  // namespace kifumill::simulation

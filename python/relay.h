#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <stop_token>

#include "net/compiled_model.h"
#include "net/model_file.h"
#include "python/binding.h"

namespace kifumill::python {

// Lets our threads use a network that is a Python function. The function runs only on the thread
// that calls Serve, so Ctrl-C reaches it, and its thread's settings in PyTorch hold. While it
// works, further calls queue up, and they make the next batch.
class Relay {
 public:
  // Usable only inside Serve. It gets bytes, or a word a point if it has a true `takes_bits`.
  std::shared_ptr<const net::CompiledModel> NewModel(net::Model description, nb::object function);

  // Runs `work` on another thread, and serves it until it ends. It is asked to stop once
  // `should_stop` returns true. What Python raises meanwhile fails all calls, and then leaves here.
  void Serve(const std::function<void(std::stop_token)>& work,
             const nb::object& should_stop = nb::none());

  int64_t batches() const { return batches_; }
  // CPU time of all threads, for all but the search: handing over, and the function itself.
  double cpu_seconds() const { return cpu_seconds_; }

 private:
  struct Network;
  class Backend;
  class Client;
  struct Call {
    const Network* network;
    std::span<const uint8_t> input;
    std::span<float> policies;
    std::span<float> values;
    bool done = false;
  };

  void Submit(Call& call);
  // Waits a little for one. Empty if there is none.
  std::vector<Call*> TakeBatch();
  static void Evaluate(std::span<Call* const> calls);

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable served_;
  std::deque<Call*> queue_;
  bool serving_ = false;
  bool failed_ = false;
  bool work_has_ended_ = false;
  int64_t batches_ = 0;
  std::atomic<double> cpu_seconds_ = 0;
};

}  // namespace kifumill::python

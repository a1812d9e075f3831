#pragma once

#include "train/trainer.h"

// A guest is a network that another program trains, such as one of PyTorch's. That program takes
// the steps, and all else is as for our own: the window, the checks, the checkpoints and the
// history.

namespace kifumill::train {

// A guest at one step.
struct Guest {
  std::string state;  // All that its program needs to resume.
  std::string onnx;
  std::shared_ptr<const net::CompiledModel> model;
  int64_t step = 0;
};

// The checkpoint that a guest would resume from. Empty if the run's last trainer, if any, was ours.
std::optional<core::Checkpoint> FindGuestStart(const store::RunDirectory& run);

// These throw unless it is a guest's checkpoint.
std::string GuestState(const core::Checkpoint& checkpoint);
std::string GuestOnnx(const core::Checkpoint& checkpoint);

class GuestPublisher {
 public:
  // Publishes `first` if the run has no model yet. `owner` and `supply` must outlive it.
  GuestPublisher(TrainerOptions options, store::RunOwner& owner, const Supply& supply,
                 const Guest& first);

  // Saves a checkpoint, publishes the model and adds `entry`, completed, to the history. It needs
  // the mean losses over the `steps` since the last call. Throws Diverged, and saves nothing, if
  // the guest is far worse than it was. While the run's newest model is another network's and fits
  // the window better, the guest is saved but not published.
  store::HistoryEntry Publish(const Guest& guest, store::HistoryEntry entry, int64_t steps);

  // Whether another network still plays better than the guest.
  bool holds_back() const { return incumbent_ != nullptr; }

 private:
  std::string Stamped(const Guest& guest) const;
  void Save(std::string_view name, const Guest& guest, std::string_view onnx) const;

  const TrainerOptions options_;
  store::RunOwner& owner_;
  const Supply& supply_;
  EventFile events_;
  std::shared_ptr<const net::CompiledModel> last_;
  std::shared_ptr<const net::CompiledModel> incumbent_;  // Null once the guest has replaced it.
};

}  // namespace kifumill::train

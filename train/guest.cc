#include "train/guest.h"

#include <cmath>

#include <glog/logging.h>

#include "base/bytes.h"
#include "net/onnx/file.h"
#include "store/models.h"
#include "train/divergence.h"
#include "train/start.h"
#include "train/validation.h"

namespace kifumill::train {
namespace {

constexpr const char* kGuestOnnxName = "kifumill/guest_onnx";

// As int64: the number of bytes, and then the bytes.
core::Variable VariableOfBytes(const std::string& name, std::string_view bytes) {
  std::string packed;
  AppendLittleEndian<uint64_t>(packed, bytes.size());
  packed += bytes;
  const auto words = static_cast<int64_t>((packed.size() + 7) / 8);
  packed.resize(words * 8);
  return {name, core::Tensor::FromBytes({core::DType::kInt64, {words}}, packed)};
}

std::string BytesOfVariable(const core::Checkpoint& checkpoint, std::string_view name) {
  const core::Tensor tensor = checkpoint.Read(name);
  const std::string_view packed = tensor.bytes();
  if (packed.size() < 8) throw Error(checkpoint.prefix(), fmt::format("\"{}\" is empty", name));
  return std::string(packed.substr(8, LoadLittleEndian<uint64_t>(&packed.front())));
}

}  // namespace

std::optional<core::Checkpoint> FindGuestStart(const store::RunDirectory& run) {
  int damaged = 0;
  std::optional<core::Checkpoint> last = LastTrained(run, damaged);
  if (!last || !last->entries().contains(net::kGuestStateName)) return std::nullopt;
  CheckNotBehind(run, last->prefix());
  return last;
}

std::string GuestState(const core::Checkpoint& checkpoint) {
  return BytesOfVariable(checkpoint, net::kGuestStateName);
}

std::string GuestOnnx(const core::Checkpoint& checkpoint) {
  return BytesOfVariable(checkpoint, kGuestOnnxName);
}

GuestPublisher::GuestPublisher(TrainerOptions options, store::RunOwner& owner, const Supply& supply,
                               const Guest& first)
    : options_(std::move(options)),
      owner_(owner),
      supply_(supply),
      events_(owner.run().events(), owner.run().fs()),
      last_(first.model) {
  const store::RunDirectory& run = owner_.run();
  const std::vector<Path> models = store::ListModels(run.models(), run.fs());
  const std::optional<core::Checkpoint> start = FindGuestStart(run);
  const std::string name =
      start ? start->prefix().filename().native() : std::string(store::kFirstModel);
  if (models.empty()) {
    const std::string onnx = Stamped(first);
    if (!start) Save(name, first, onnx);
    owner_.PublishModel(name, onnx, net::kOnnxExtension);
  } else if (!start || models.back().stem() != name) {
    incumbent_ =
        store::ModelFollower(run.models(), {.precision = net::Precision::kFp32}, run.fs()).model();
    LOG(INFO) << incumbent_->name() << " plays on until this network fits the games better";
  }
}

store::HistoryEntry GuestPublisher::Publish(const Guest& guest, store::HistoryEntry entry,
                                            int64_t steps) {
  if (!std::isfinite(entry.losses.total)) {
    throw Diverged(
        fmt::format("training has diverged: by step {} the loss is not finite", guest.step));
  }
  const int batch_size = options_.learner.batch_size;
  const Window& window = supply_.chunks().window();
  entry.model = owner_.NextModelName();
  entry.step = guest.step;
  entry.examples = supply_.examples_seen();
  entry.backlog = supply_.chunks().selfplay_queued();
  CheckNotFarWorse(*guest.model, *last_, entry, steps * batch_size, window,
                   options_.max_loss_ratio);
  entry.holdout =
      ScoreOnHoldout(*guest.model, owner_.run(), window, steps * batch_size, /*threads=*/1);
  if (incumbent_ && FitsBetter(*guest.model, *incumbent_, window, guest.step)) incumbent_.reset();
  entry.published = !incumbent_;

  const std::string onnx = Stamped(guest);
  Save(entry.model, guest, onnx);
  owner_.RetireCheckpoints(entry.model, options_.keep_checkpoints);
  if (entry.published) owner_.PublishModel(entry.model, onnx, net::kOnnxExtension);
  owner_.AppendToHistory(entry);
  events_.Write(entry.step, {{"loss/total", entry.losses.total},
                             {"loss/policy", entry.losses.policy},
                             {"loss/value", entry.losses.value}});
  last_ = guest.model;
  return entry;
}

std::string GuestPublisher::Stamped(const Guest& guest) const {
  std::map<std::string, std::string> metadata = {{"komi", fmt::format("{}", options_.komi)},
                                                 {"step", std::to_string(guest.step)}};
  if (options_.architecture.layout == go::Layout::kNchw) metadata["input_layout"] = "nchw";
  std::string onnx = net::WithMetadata(guest.onnx, metadata);
  if (net::ParseOnnx(onnx).input != options_.architecture.input) {
    Fail("the network's ONNX takes another board or other planes than the run's");
  }
  return onnx;
}

void GuestPublisher::Save(std::string_view name, const Guest& guest, std::string_view onnx) const {
  std::vector<core::Variable> variables = supply_.State();
  variables.emplace_back("global_step", core::Tensor::Scalar(guest.step));
  variables.push_back(VariableOfBytes(net::kGuestStateName, guest.state));
  variables.push_back(VariableOfBytes(kGuestOnnxName, onnx));
  owner_.PublishCheckpoint(name, variables);
}

}  // namespace kifumill::train

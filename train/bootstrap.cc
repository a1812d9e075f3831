#include "train/bootstrap.h"

#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::train {

void CheckNotBegun(const store::RunDirectory& run) {
  const std::vector<Path> models = store::ListModels(run.models(), run.fs());
  if (!models.empty()) throw Error(models.back(), "the run has a model already");
  for (const Path& prefix : core::ListCheckpoints(run.checkpoints(), run.fs())) {
    if (prefix.filename() == store::kFirstModel) continue;
    throw Error(prefix, "the run has a checkpoint already; 'kifumill train' carries on from it");
  }
}

void Bootstrap(const store::RunOwner& owner, net::Network& network) {
  const std::string model = net::SerializeModel(network);
  owner.PublishCheckpoint(store::kFirstModel, network.CheckpointVariables());
  owner.PublishModel(store::kFirstModel, model);
}

}  // namespace kifumill::train

#include "train/bootstrap.h"

#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::train {

Path Bootstrap(const RunDirectory& run, net::Network& network) {
  const std::vector<Path> models = net::ListModels(run.models());
  if (!models.empty()) throw Error(models.back(), "the run has a model already");
  const std::string name = net::ModelName(0, "bootstrap");
  Path model = run.models() / (name + std::string(kModelExtension));
  network.Save(run.checkpoints() / name);
  net::ExportModel(network, model);
  return model;
}

}  // namespace kifumill::train

#pragma once

#include "net/network.h"
#include "preprocessing/record_keys.h"
#include "train/options.h"

namespace kifumill::train {

// One thing that the network learns to predict.
struct Target {
  // Of the network's head. A network without that head does not learn the target.
  std::string_view head;
  // Rows of kRecordKeys, of which an example's first is taken. One that has none adds no loss. The
  // keys' extent says how a symmetry moves the values.
  std::vector<size_t> keys;
  // [batch], from the network's outputs and the wanted values: [batch], or [batch, points or
  // moves].
  core::Value (*loss)(const net::Prediction& prediction, const core::Value& wanted);
  // Null for a weight of 1.
  double LossOptions::* weight;
  // Whether a game of unknown komi must not teach it.
  bool needs_komi = false;

  preprocessing::RecordKey::Extent extent() const {
    return preprocessing::kRecordKeys[keys.front()].extent;
  }
};

const std::vector<Target>& Targets();

}  // namespace kifumill::train

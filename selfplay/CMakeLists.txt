kifumill_library(selfplay
  PUBLIC kifumill::mcts kifumill::monitor kifumill::store
  PRIVATE glog::glog)

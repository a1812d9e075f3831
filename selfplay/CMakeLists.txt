kifumill_library(selfplay
  PUBLIC kifumill::mcts kifumill::monitor kifumill::net kifumill::preprocessing
  PRIVATE glog::glog)

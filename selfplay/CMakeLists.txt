kifumill_library(selfplay
  PUBLIC kifumill::mcts kifumill::monitor kifumill::remote
  PRIVATE glog::glog)

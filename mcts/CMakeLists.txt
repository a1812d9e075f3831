kifumill_library(mcts PUBLIC kifumill::base kifumill::go PRIVATE glog::glog)

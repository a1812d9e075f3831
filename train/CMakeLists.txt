kifumill_library(train
  PUBLIC kifumill::monitor kifumill::store
  PRIVATE kifumill::proto glog::glog)

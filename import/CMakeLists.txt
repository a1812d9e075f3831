kifumill_library(import PUBLIC kifumill::store PRIVATE glog::glog)

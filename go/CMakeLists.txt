kifumill_library(go PUBLIC kifumill::base PRIVATE glog::glog)

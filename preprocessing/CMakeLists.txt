kifumill_library(preprocessing
  PUBLIC kifumill::base kifumill::go
  PRIVATE kifumill::proto glog::glog ZLIB::ZLIB PkgConfig::isal)

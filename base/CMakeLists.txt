kifumill_library(base
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE glog::glog PkgConfig::deflate PkgConfig::isal ZLIB::ZLIB)

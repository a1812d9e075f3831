kifumill_library(gather
  PUBLIC kifumill::store
  PRIVATE Boost::headers glog::glog PkgConfig::sqlite ZLIB::ZLIB PkgConfig::deflate)

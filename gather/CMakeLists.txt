kifumill_library(gather
  PUBLIC kifumill::store
  PRIVATE Boost::headers glog::glog SQLite::SQLite3 ZLIB::ZLIB PkgConfig::deflate)

kifumill_library(import
  PUBLIC kifumill::store
  PRIVATE Boost::headers glog::glog PkgConfig::archive ZLIB::ZLIB)

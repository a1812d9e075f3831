kifumill_library(gather
  PUBLIC kifumill::base kifumill::go kifumill::monitor kifumill::preprocessing
  PRIVATE Boost::headers glog::glog nlohmann_json::nlohmann_json SQLite::SQLite3 ZLIB::ZLIB
    PkgConfig::deflate PkgConfig::isal)

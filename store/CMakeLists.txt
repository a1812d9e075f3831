kifumill_library(store
  PUBLIC kifumill::net kifumill::preprocessing
  PRIVATE glog::glog nlohmann_json::nlohmann_json)

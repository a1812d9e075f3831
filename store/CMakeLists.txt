kifumill_library(store
  PUBLIC kifumill::net kifumill::preprocessing kifumill::rating
  PRIVATE glog::glog nlohmann_json::nlohmann_json)

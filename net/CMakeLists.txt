kifumill_library(net
  PUBLIC kifumill::base kifumill::core kifumill::go
  PRIVATE glog::glog nlohmann_json::nlohmann_json)

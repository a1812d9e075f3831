kifumill_library(status
  PUBLIC kifumill::gather kifumill::monitor
  PRIVATE glog::glog nlohmann_json::nlohmann_json)

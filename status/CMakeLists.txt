kifumill_library(status
  PUBLIC kifumill::gather kifumill::remote
  PRIVATE glog::glog nlohmann_json::nlohmann_json)

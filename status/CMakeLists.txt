kifumill_library(status
  PUBLIC kifumill::gather kifumill::remote nlohmann_json::nlohmann_json
  PRIVATE glog::glog)

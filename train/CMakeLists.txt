kifumill_library(train
  PUBLIC kifumill::net kifumill::preprocessing
  PRIVATE kifumill::proto glog::glog nlohmann_json::nlohmann_json)

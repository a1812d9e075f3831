kifumill_library(analysis
  PUBLIC kifumill::import kifumill::mcts
  PRIVATE Boost::headers glog::glog nlohmann_json::nlohmann_json)

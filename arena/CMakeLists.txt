kifumill_library(arena
  PUBLIC kifumill::mcts kifumill::net kifumill::rating
  PRIVATE glog::glog nlohmann_json::nlohmann_json)
target_compile_definitions(kifumill_arena PRIVATE KIFUMILL_VERSION="${PROJECT_VERSION}")

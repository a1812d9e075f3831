kifumill_library(arena PUBLIC kifumill::mcts kifumill::net PRIVATE glog::glog)
target_compile_definitions(kifumill_arena PRIVATE KIFUMILL_VERSION="${PROJECT_VERSION}")

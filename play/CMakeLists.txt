kifumill_library(play
  PUBLIC kifumill::arena kifumill::monitor kifumill::store
  PRIVATE Boost::headers glog::glog nlohmann_json::nlohmann_json)
kifumill_embed_page(kifumill_play)

kifumill_library(remote
  PUBLIC kifumill::monitor kifumill::store
  PRIVATE Boost::headers CURL::libcurl glog::glog nlohmann_json::nlohmann_json OpenSSL::Crypto)

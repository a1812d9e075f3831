kifumill_library(go PUBLIC kifumill::base PRIVATE Boost::headers glog::glog Iconv::Iconv)

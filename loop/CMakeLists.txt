kifumill_library(loop
  PUBLIC kifumill::arena kifumill::gather kifumill::selfplay kifumill::train
  PRIVATE glog::glog)

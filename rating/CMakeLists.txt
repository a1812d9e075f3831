kifumill_library(rating PUBLIC kifumill::base)

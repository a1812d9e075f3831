kifumill_library(core
  PUBLIC kifumill::base
  PRIVATE kifumill::proto glog::glog hwy::hwy ${KIFUMILL_LEVELDB} ${KIFUMILL_SNAPPY})

# Highway compiles each of these several times over, by including it.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cc)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

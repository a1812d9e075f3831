file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(kifumill ${sources})
set_target_properties(kifumill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(kifumill PRIVATE KIFUMILL_VERSION="${PROJECT_VERSION}")
list(TRANSFORM libraries PREPEND kifumill:: OUTPUT_VARIABLE targets)
target_link_libraries(kifumill PRIVATE
  ${targets} Boost::headers gflags glog::glog nlohmann_json::nlohmann_json)
kifumill_configure(kifumill)

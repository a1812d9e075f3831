file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(kifumill ${sources})
set_target_properties(kifumill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(kifumill PRIVATE KIFUMILL_VERSION="${PROJECT_VERSION}")
list(TRANSFORM libraries PREPEND kifumill:: OUTPUT_VARIABLE targets)
target_link_libraries(kifumill PRIVATE
  ${targets} Boost::headers gflags glog::glog nlohmann_json::nlohmann_json)
set(model ${PROJECT_SOURCE_DIR}/pretrained/9x9.minigo)
set_source_files_properties(built_in_model.cc PROPERTIES
  COMPILE_DEFINITIONS KIFUMILL_MODEL="${model}" OBJECT_DEPENDS ${model})
kifumill_configure(kifumill)

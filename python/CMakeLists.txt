find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
target_link_libraries(_native PRIVATE kifumill_cli)
# PyTorch and onnx bring ONNX's messages too, and must never get ours.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
kifumill_configure(_native)

install(TARGETS _native DESTINATION kifumill COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY kifumill DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
  PATTERN __pycache__ EXCLUDE)

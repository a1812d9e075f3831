find_package(benchmark REQUIRED)

# One program for each NAME_bench.cc.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  kifumill_configure(${name})
  target_link_libraries(${name} PRIVATE kifumill::core benchmark::benchmark)
endforeach()
target_link_libraries(deflate_bench PRIVATE kifumill::gather PkgConfig::deflate PkgConfig::isal)

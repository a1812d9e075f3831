find_package(benchmark REQUIRED)

add_executable(selu_bench selu_bench.cc)
kifumill_configure(selu_bench)
target_link_libraries(selu_bench PRIVATE kifumill::core benchmark::benchmark)

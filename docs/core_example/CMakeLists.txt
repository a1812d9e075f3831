cmake_minimum_required(VERSION 3.25)
project(fit_line LANGUAGES CXX)

find_package(kifumill REQUIRED)
add_executable(fit_line fit_line.cc)
target_link_libraries(fit_line PRIVATE kifumill::core)

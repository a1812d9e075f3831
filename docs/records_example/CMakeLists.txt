cmake_minimum_required(VERSION 3.25)
project(fit_outcome LANGUAGES CXX)

if(KIFUMILL_GIT_URL)
  include(FetchContent)
  set(KIFUMILL_GIT_TAG main CACHE STRING "A branch, tag or commit")
  FetchContent_Declare(kifumill GIT_REPOSITORY ${KIFUMILL_GIT_URL} GIT_TAG ${KIFUMILL_GIT_TAG})
  FetchContent_MakeAvailable(kifumill)
else()
  find_package(kifumill REQUIRED)
endif()

add_executable(fit_outcome fit_outcome.cc)
target_link_libraries(fit_outcome PRIVATE kifumill::core kifumill::preprocessing)

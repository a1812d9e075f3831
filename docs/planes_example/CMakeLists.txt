cmake_minimum_required(VERSION 3.25)
project(round_trip LANGUAGES CXX)

find_package(GTest REQUIRED)
find_package(kifumill REQUIRED)
add_executable(round_trip_test round_trip_test.cc)
target_link_libraries(round_trip_test PRIVATE kifumill::preprocessing GTest::gtest_main)

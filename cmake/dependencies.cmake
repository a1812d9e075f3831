find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
# From version 22 on, only its own CMake package knows what it must be linked with.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(CURL 7.88 REQUIRED)
find_package(Iconv REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

# LevelDB's CMake package asks for development files that the shared library does not need.
find_library(KIFUMILL_LEVELDB leveldb REQUIRED)
# Debian's package for Snappy names absolute paths, which are wrong when cross-compiling.
find_library(KIFUMILL_SNAPPY snappy REQUIRED)

# conda-forge has it only in the Python package.
file(GLOB python_packages $ENV{CMAKE_PREFIX_PATH}/lib/python3*/site-packages
  $ENV{CONDA_PREFIX}/lib/python3*/site-packages)
find_path(KIFUMILL_ONNX_SCHEMA_DIR onnx.proto REQUIRED PATH_SUFFIXES onnx PATHS ${python_packages})

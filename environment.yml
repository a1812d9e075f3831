# What the build and the tests need, from conda-forge. scripts/build uses it where apt cannot serve.
# By hand: conda env create --file environment.yml && conda activate kifumill
name: kifumill
channels: [conda-forge, nodefaults]
dependencies:
  - benchmark
  - binutils
  - cmake>=3.25
  - fmt
  - gcc
  - gflags
  - glog
  - gmock
  - gtest
  - gxx
  - isa-l
  - leveldb
  - libarchive
  - libboost-devel>=1.81
  - libcurl
  - libdeflate
  - libhwy
  - libiconv
  - libprotobuf
  - libsqlite
  - ninja
  - nlohmann_json
  - onnx
  - openssl
  - pkg-config
  - prometheus-cpp
  - rapidcheck
  - snappy
  - zlib

#include <cstdlib>

#include <glog/logging.h>
#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // Properties run on a fixed seed; set RC_PARAMS to explore others.
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  testing::InitGoogleMock(&argc, argv);
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  return RUN_ALL_TESTS();
}

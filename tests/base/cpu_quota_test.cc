#include "base/cpu_quota.h"

#include <fmt/format.h>

#include "tests/support/testing.h"

namespace kifumill {
namespace {

// A process's folder in /proc, beside the mounted groups.
class CpuQuotaTest : public testing::Test {
 protected:
  void Mount(std::string_view root, std::string_view folder, std::string_view kind) {
    mounts_ += fmt::format("37 36 0:33 {} {} rw,relatime shared:9 - {}\n", root,
                           (dir_ / folder).string(), kind);
  }
  void LimitV1(const Path& folder, int quota) const {
    test::Write(dir_ / folder / "cpu.cfs_quota_us", fmt::format("{}\n", quota));
    test::Write(dir_ / folder / "cpu.cfs_period_us", "100000\n");
  }
  std::optional<double> QuotaIn(std::string_view groups) const {
    test::Write(dir_ / "mountinfo", mounts_);
    test::Write(dir_ / "cgroup", groups);
    return CpuQuota(dir_.path());
  }

  test::TempDir dir_;
  std::string mounts_ = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

TEST_F(CpuQuotaTest, TakesTheLowestLimitAboveTheProcessInV2) {
  Mount("/", "v2", "cgroup2 cgroup2 rw");
  test::Write(dir_ / "v2/job/cpu.max", "250000 100000\n");
  test::Write(dir_ / "v2/job/step/cpu.max", "max 100000\n");
  test::Write(dir_ / "v2/job/step/task/cpu.max", "400000 100000\n");
  test::Write(dir_ / "v2/a:b/cpu.max", "25000 50000\n");
  EXPECT_EQ(QuotaIn("0::/job/step/task\n"), 2.5);
  EXPECT_EQ(QuotaIn("0::/a:b\n"), 0.5);
  EXPECT_EQ(QuotaIn("0::/\n"), std::nullopt);
}

TEST_F(CpuQuotaTest, FindsTheCpuControllerAmongThoseOfV1) {
  Mount("/", "cpuset", "cgroup cgroup rw,cpuset");
  Mount("/", "cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
  Mount("/", "unified", "cgroup2 cgroup2 rw");
  LimitV1("cpuset/job", 100'000);
  LimitV1("cpu,cpuacct", -1);
  LimitV1("cpu,cpuacct/job", 300'000);
  EXPECT_EQ(QuotaIn("3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/\n"), 3);
  EXPECT_EQ(QuotaIn("3:cpuset:/job\n2:cpu,cpuacct:/\n0::/\n"), std::nullopt);
}

TEST_F(CpuQuotaTest, ReadsAContainersOwnBranch) {
  Mount("/pods/a\\134x2db", "my\\040cpu", "cgroup cgroup rw,cpu");
  LimitV1("my cpu", 150'000);
  EXPECT_EQ(QuotaIn("1:cpu:/pods/a\\x2db\n"), 1.5);
  EXPECT_EQ(QuotaIn("1:cpu:/pods/other\n"), std::nullopt);
}

TEST_F(CpuQuotaTest, FindsNoLimitWithoutControlGroups) {
  EXPECT_EQ(CpuQuota(dir_ / "missing"), std::nullopt);
}

}  // namespace
}  // namespace kifumill

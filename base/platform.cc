#include "base/platform.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace kifumill::platform {

bool SyncToDisk(int descriptor) { return fsync(descriptor) == 0; }

void StartWriteback(int descriptor) { sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool TryLock(int descriptor) {
  const struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(descriptor, F_OFD_SETLK, &whole_file) == 0;
}

bool IsLockedByOther(int descriptor) {
  struct flock whole_file = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  return fcntl(descriptor, F_OFD_GETLK, &whole_file) == 0 && whole_file.l_type != F_UNLCK;
}

timespec ModifiedTime(const struct stat& status) { return status.st_mtim; }
timespec ChangedTime(const struct stat& status) { return status.st_ctim; }

bool OpenSocketPair(std::array<int, 2>& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

std::optional<int> CpusInAffinity() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::nullopt;
  return CPU_COUNT(&allowed);
}

void PreferHugePages(void* memory, size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

bool EnableAmx() {
#ifdef __x86_64__
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  return syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}

bool HasArmDotProducts() {
#ifdef __aarch64__
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

}  // namespace kifumill::platform

#include "base/file_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/files.h"

namespace kifumill {

FileLock::FileLock(const Path& path, const std::string& refusal) {
  CreateDirectories(FolderOf(path));
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) FailWithErrno(path, "open");

  // Unlike F_SETLK, this lock survives the closing of another descriptor of the same file.
  const struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(descriptor_, F_OFD_SETLK, &whole_file) == 0) return;
  const int cause = errno;
  close(descriptor_);
  if (cause == EAGAIN || cause == EACCES) throw Error(path, refusal);
  errno = cause;
  FailWithErrno(path, "lock");
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace kifumill

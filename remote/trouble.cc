#include "remote/trouble.h"

#include <utility>

#include <glog/logging.h>

namespace kifumill::remote {

void Trouble::Note(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  const bool begins = std::exchange(cause_, cause).empty();
  if (begins) since_begun_.Lap();
  if (!begins && since_logged_.seconds() < 60) return;
  LOG(WARNING) << cause << "; nothing is lost, and it will be tried again";
  since_logged_.Lap();
}

void Trouble::Clear() {
  const std::scoped_lock lock(mutex_);
  LOG_IF(INFO, !std::exchange(cause_, "").empty())
      << "Going on, after " << FormatDuration(since_begun_.seconds());
}

std::string Trouble::cause() const {
  const std::scoped_lock lock(mutex_);
  return cause_;
}

Seconds Trouble::duration() const {
  const std::scoped_lock lock(mutex_);
  return Seconds(cause_.empty() ? 0 : since_begun_.seconds());
}

}  // namespace kifumill::remote

#pragma once

#include "base/file_system.h"

namespace kifumill::train {

// Scalars for TensorBoard, in event files of this process's own. Like any such file each grows as
// training goes on, and a reader passes over an unfinished last record.
class EventFile {
 public:
  // The file is created by the first Write.
  EventFile(Path folder, FileSystem& fs) : folder_(std::move(folder)), fs_(fs) {}

  void Write(int64_t step, std::initializer_list<std::pair<std::string_view, double>> scalars);

 private:
  Path folder_;
  FileSystem& fs_;
  std::unique_ptr<WritableFile> file_;
  size_t bytes_in_file_ = 0;
};

}  // namespace kifumill::train

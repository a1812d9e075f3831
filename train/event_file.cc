#include "train/event_file.h"

#include <fmt/format.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/unique_name.h"
#include "preprocessing/record_format.h"
#include "proto/event.pb.h"

namespace kifumill::train {

void EventFile::Write(int64_t step,
                      std::initializer_list<std::pair<std::string_view, double>> scalars) {
  std::string records;
  proto::Event event;
  event.set_wall_time(static_cast<double>(UnixMicros()) / 1e6);
  // Pruning removes whole files.
  constexpr size_t kBytesPerFile = 256 << 10;
  if (!file_ || bytes_in_file_ >= kBytesPerFile) {
    bytes_in_file_ = 0;
    CreateDirectories(folder_, fs_);
    file_ = fs_.Create(folder_ / fmt::format("events.out.tfevents.{}", UniqueName()));
    event.set_file_version("brain.Event:2");
    preprocessing::AppendRecord(records, event.SerializeAsString());
    event.clear_file_version();
  }
  event.set_step(step);
  for (const auto& [tag, number] : scalars) {
    proto::Event::Summary::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(std::string(tag));
    value.set_simple_value(static_cast<float>(number));
  }
  preprocessing::AppendRecord(records, event.SerializeAsString());
  file_->Append(records);
  bytes_in_file_ += records.size();
}

}  // namespace kifumill::train

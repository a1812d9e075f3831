#include "preprocessing/record_stream.h"

#include <algorithm>
#include <utility>

namespace kifumill::preprocessing {
namespace {

size_t Footprint(const std::string& record) { return sizeof(std::string) + record.size(); }

}  // namespace

RecordStream::RecordStream(std::vector<Path> files, StreamOptions options, RecordCheck check)
    : options_(std::move(options)), check_(std::move(check)), random_(options_.seed) {
  if (!options_.shuffle) {
    options_.interleaved_files = 1;
    options_.shuffle_bytes = 0;
  }
  for (Path& file : files) sources_.push_back({std::move(file)});
  StartPass();
}

std::optional<std::string> RecordStream::Next() {
  for (FillBuffer(); buffer_.empty(); FillBuffer()) {
    if (!options_.repeat || !pass_had_records_ || options_.keep_fraction <= 0) return std::nullopt;
    StartPass();
  }
  std::swap(buffer_[random_.Below(buffer_.size())], buffer_.back());
  std::string record = std::move(buffer_.back());
  buffer_.pop_back();
  buffered_bytes_ -= Footprint(record);
  return record;
}

std::vector<std::string> RecordStream::NextBatch(size_t size) {
  std::vector<std::string> batch;
  while (batch.size() < size) {
    auto record = Next();
    if (!record) break;
    batch.push_back(std::move(*record));
  }
  return batch;
}

void RecordStream::StartPass() {
  if (options_.shuffle) random_.Shuffle(sources_);
  opened_ = 0;
  pass_had_records_ = false;
}

void RecordStream::FillBuffer() {
  while (buffered_bytes_ <= options_.shuffle_bytes) {
    const auto record = ReadInterleaved();
    if (!record) return;
    pass_had_records_ = true;
    if (!random_.Chance(options_.keep_fraction)) continue;
    buffered_bytes_ += Footprint(buffer_.emplace_back(*record));
  }
}

std::optional<std::string_view> RecordStream::ReadInterleaved() {
  while (true) {
    while (std::ssize(open_) < std::max(options_.interleaved_files, 1) &&
           opened_ < sources_.size()) {
      Open(sources_[opened_++]);
    }
    if (open_.empty()) return std::nullopt;
    turn_ = (turn_ + 1) % open_.size();
    const auto& [source, reader] = open_[turn_];
    try {
      const bool checked = source->state == Source::kGood;
      if (const auto record = checked ? reader->Next() : ReadChecked(*reader)) return record;
      source->state = Source::kGood;
    } catch (const Error& error) {
      SetAside(*source, error);
    }
    open_.erase(open_.begin() + turn_);
  }
}

void RecordStream::Open(Source& source) {
  if (source.state == Source::kDamaged) return;
  try {
    if (options_.on_damaged_file && source.state == Source::kUnchecked) {
      RecordReader trial(source.path, options_.compression);
      while (ReadChecked(trial)) continue;
      source.state = Source::kGood;
    }
    open_.push_back({&source, std::make_unique<RecordReader>(source.path, options_.compression)});
  } catch (const Error& error) {
    SetAside(source, error);
  }
}

std::optional<std::string_view> RecordStream::ReadChecked(RecordReader& reader) const {
  const auto record = reader.Next();
  try {
    if (record && check_) check_(*record);
  } catch (const Error& error) {
    throw reader.ErrorInLastRecord(error.cause());
  }
  return record;
}

void RecordStream::SetAside(Source& source, const Error& error) const {
  if (!options_.on_damaged_file) throw error;
  source.state = Source::kDamaged;
  options_.on_damaged_file(error);
}

}  // namespace kifumill::preprocessing

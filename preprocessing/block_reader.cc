#include "preprocessing/block_reader.h"

#include <array>
#include <cstring>

#include <isa-l/igzip_lib.h>

#include "base/error.h"

namespace kifumill::gather {

struct BlockReader::Inflater {
  inflate_state state;
  std::array<char, 64 << 10> input;
  bool input_ended;
};

BlockReader::BlockReader(FileSystem& fs)
    : fs_(fs), inflater_(std::make_unique_for_overwrite<Inflater>()) {}
BlockReader::BlockReader(BlockReader&&) noexcept = default;
BlockReader::~BlockReader() = default;

void BlockReader::Open(const Path& path) {
  file_ = fs_.Open(path);
  isal_inflate_init(&inflater_->state);
  inflater_->state.crc_flag = ISAL_ZLIB;
  inflater_->input_ended = false;
  unsplit_ = {};
  records_.clear();
  earlier_records_ = 0;
}

Records BlockReader::Next() {
  earlier_records_ += std::ssize(records_);
  records_.clear();
  try {
    for (size_t bytes = kBlockBytes; records_.empty() && !done(); bytes = 2 * capacity_) {
      Reserve(bytes);
      const std::string_view fault = Inflate();
      SplitRecords();
      if (!fault.empty()) Fail("{}", fault);
      if (done() && !unsplit_.empty()) Fail("the file is cut short");
    }
  } catch (const Error& error) {
    file_.reset();
    if (!error.path().empty()) throw;
    Fail("record {}: {}", earlier_records_ + records_.size() + 1, error.cause());
  }
  return records_;
}

void BlockReader::ReadAll(const Path& path, const std::function<void(Records)>& use) {
  for (Open(path); !done();) use(NamingFile(path, [&] { return Next(); }));
}

// Also moves the unfinished record to the front.
void BlockReader::Reserve(size_t bytes) {
  std::unique_ptr<char[]> old;
  if (bytes > capacity_) {
    old = std::exchange(buffer_, std::make_unique_for_overwrite<char[]>(bytes));
    capacity_ = bytes;
  }
  if (!unsplit_.empty()) std::memmove(buffer_.get(), unsplit_.data(), unsplit_.size());
  unsplit_ = {buffer_.get(), unsplit_.size()};
}

std::string_view BlockReader::Inflate() {
  inflate_state& state = inflater_->state;
  state.next_out = reinterpret_cast<uint8_t*>(buffer_.get()) + unsplit_.size();
  state.avail_out = capacity_ - unsplit_.size();
  while (state.avail_out > 0) {
    const bool has_input = state.avail_in > 0 || ReadMore();
    const int status = isal_inflate(&state);
    unsplit_ = {buffer_.get(), capacity_ - state.avail_out};
    if (status != ISAL_DECOMP_OK) {
      return state.wrapper_flag ? "the zlib stream is damaged" : "the file is not a zlib stream";
    }
    if (state.block_state == ISAL_BLOCK_FINISH) {
      if (state.read_in_length >= 8 || state.avail_in > 0 || ReadMore()) {
        return "other data follows the compressed stream";
      }
      file_.reset();
      break;
    }
    if (!has_input && state.avail_out > 0) return "the file is cut short";
  }
  return {};
}

bool BlockReader::ReadMore() {
  auto& [state, input, input_ended] = *inflater_;
  if (input_ended) return false;
  state.next_in = reinterpret_cast<uint8_t*>(input.data());
  state.avail_in = file_->Read(input);
  input_ended = state.avail_in < input.size();
  return state.avail_in > 0;
}

void BlockReader::SplitRecords() {
  using preprocessing::kRecordFooterBytes;
  using preprocessing::kRecordHeaderBytes;
  while (unsplit_.size() >= kRecordHeaderBytes) {
    const size_t body = preprocessing::CheckRecordHeader(unsplit_) + kRecordFooterBytes;
    if (unsplit_.size() < kRecordHeaderBytes + body) return;
    preprocessing::CheckRecordBody(unsplit_.substr(kRecordHeaderBytes, body));
    records_.push_back(unsplit_.substr(0, kRecordHeaderBytes + body));
    unsplit_.remove_prefix(kRecordHeaderBytes + body);
  }
}

}  // namespace kifumill::gather

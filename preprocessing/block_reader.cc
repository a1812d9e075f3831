#include "preprocessing/block_reader.h"

#include <array>
#include <cstring>
#include <utility>

#include <isa-l/igzip_lib.h>

#include "base/file_kind.h"

namespace kifumill::preprocessing {
namespace {

std::string_view Adjective(Compression compression) {
  if (compression == Compression::kNone) return "uncompressed";
  return compression == Compression::kZlib ? "ZLIB" : "GZIP";
}

}  // namespace

struct BlockReader::Input {
  inflate_state state;  // Its next_in and avail_in serve uncompressed files too.
  std::array<char, 64 << 10> bytes;
  size_t filled;
  bool started;
  bool ended;
};

BlockReader::BlockReader(FileSystem& fs, size_t block_bytes)
    : fs_(fs), block_bytes_(block_bytes), input_(std::make_unique_for_overwrite<Input>()) {}
BlockReader::BlockReader(BlockReader&&) noexcept = default;
BlockReader::~BlockReader() = default;

void BlockReader::Open(const Path& path, Compression compression) {
  Open(fs_.Open(path), path, compression);
}

void BlockReader::Open(std::unique_ptr<ReadableFile> source, std::string name,
                       Compression compression) {
  file_ = std::move(source);
  path_ = std::move(name);
  compression_ = compression;
  isal_inflate_init(&input_->state);
  input_->filled = 0;
  input_->started = input_->ended = false;
  StartStream();
  unsplit_ = {};
  records_.clear();
  earlier_records_ = 0;
  fault_.reset();
}

Records BlockReader::Next() {
  earlier_records_ += std::ssize(records_);
  records_.clear();
  try {
    ReadBlock();
  } catch (const Error& error) {
    file_.reset();
    const int64_t number = earlier_records_ + std::ssize(records_) + 1;
    fault_.emplace(path_, fmt::format("record {}: {}", number, error.cause()), error.kind());
    if (number == 1 && error.kind() == ErrorKind::kDamaged) {
      NameIfOtherKind(path_, {input_->bytes.data(), input_->filled}, kRecordsKind);
    }
  }
  if (fault_ && records_.empty()) throw Error(*fault_);
  return records_;
}

void BlockReader::ReadAll(const Path& path, const std::function<void(Records)>& use) {
  for (Open(path); !done();) use(Next());
}

void BlockReader::ReadBlock() {
  if (!std::exchange(input_->started, true)) CheckForm();
  for (size_t bytes = block_bytes_; records_.empty() && file_; bytes = 2 * capacity_) {
    Reserve(bytes);
    const std::string fault = compression_ == Compression::kNone ? Copy() : Inflate();
    SplitRecords();
    if (!fault.empty()) Fail("{}", fault);
    if (!file_ && !unsplit_.empty()) Fail("the file is cut short");
  }
}

void BlockReader::CheckForm() {
  if (!HasInput() && compression_ != Compression::kNone) Fail("the file is empty");
  const auto apparent = ApparentCompression({input_->bytes.data(), input_->state.avail_in});
  if (apparent && apparent != compression_) {
    Fail("the file is {}, but was read as {}; change its extension or pass --compression={}",
         Adjective(*apparent), Adjective(compression_), Name(*apparent));
  }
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

void BlockReader::StartStream() {
  isal_inflate_reset(&input_->state);
  input_->state.crc_flag = compression_ == Compression::kGzip ? ISAL_GZIP : ISAL_ZLIB;
}

std::string BlockReader::Inflate() {
  inflate_state& state = input_->state;
  state.next_out = reinterpret_cast<uint8_t*>(buffer_.get()) + unsplit_.size();
  state.avail_out = capacity_ - unsplit_.size();
  while (state.avail_out > 0) {
    const bool has_input = HasInput();
    const int status = isal_inflate(&state);
    unsplit_ = {buffer_.get(), capacity_ - state.avail_out};
    if (status != ISAL_DECOMP_OK) {
      return state.wrapper_flag ? fmt::format("the {} stream is damaged", Name(compression_))
                                : fmt::format("the file is not a {} stream", Name(compression_));
    }
    if (state.block_state != ISAL_BLOCK_FINISH) {
      if (!has_input && state.avail_out > 0) return "the file is cut short";
    } else if (state.read_in_length < 8 && !HasInput()) {
      file_.reset();
      break;
    } else if (compression_ == Compression::kGzip) {
      StartStream();  // GZIP files joined by cat are one GZIP file.
    } else {
      return "other data follows the compressed stream";
    }
  }
  return "";
}

std::string BlockReader::Copy() {
  inflate_state& state = input_->state;
  while (unsplit_.size() < capacity_ && HasInput()) {
    const size_t count = std::min<size_t>(state.avail_in, capacity_ - unsplit_.size());
    std::memcpy(buffer_.get() + unsplit_.size(), state.next_in, count);
    unsplit_ = {buffer_.get(), unsplit_.size() + count};
    state.next_in += count;
    state.avail_in -= count;
  }
  if (!HasInput()) file_.reset();
  return "";
}

bool BlockReader::HasInput() {
  auto& [state, bytes, filled, started, ended] = *input_;
  if (state.avail_in == 0 && !ended) {
    state.next_in = reinterpret_cast<uint8_t*>(bytes.data());
    state.avail_in = filled = file_->Read(bytes);
    ended = state.avail_in < bytes.size();
  }
  return state.avail_in > 0;
}

void BlockReader::SplitRecords() {
  while (unsplit_.size() >= kRecordHeaderBytes) {
    const size_t body = CheckRecordHeader(unsplit_) + kRecordFooterBytes;
    if (unsplit_.size() < kRecordHeaderBytes + body) return;
    CheckRecordBody(unsplit_.substr(kRecordHeaderBytes, body));
    records_.push_back(unsplit_.substr(0, kRecordHeaderBytes + body));
    unsplit_.remove_prefix(kRecordHeaderBytes + body);
  }
}

}  // namespace kifumill::preprocessing

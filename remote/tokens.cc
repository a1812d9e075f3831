#include "remote/tokens.h"

#include <algorithm>

#include <glog/logging.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "remote/sha256.h"

namespace kifumill::remote {
namespace {

constexpr uint64_t kMaxTokenFileBytes = 1 << 20;
constexpr size_t kMaxTokenBytes = 1024;
constexpr size_t kAdvisedTokenBytes = 16;

struct TokenLines {
  std::vector<std::pair<std::string_view, std::string_view>> tokens;  // With their names.
  std::string first_fault;
};

TokenLines ParseTokens(std::string_view text) {
  TokenLines parsed;
  text = WithoutByteOrderMark(text);
  for (const std::string_view untrimmed : Split(text, "\r\n")) {
    const std::string_view line = Trim(untrimmed);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view token = line.substr(0, line.find_first_of(" \t"));
    const std::string_view rest = Trim(line.substr(token.size()));
    const bool is_ascii = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
    if (is_ascii && token.size() <= kMaxTokenBytes && (rest.empty() || rest.starts_with('#'))) {
      parsed.tokens.emplace_back(token, Trim(rest.substr(!rest.empty())));
    } else if (parsed.first_fault.empty()) {
      parsed.first_fault = fmt::format(
          "line {}: write a token of up to {} ASCII characters without spaces, and then perhaps "
          "\" # NAME\"",
          1 + std::ranges::count(text.substr(0, line.data() - text.data()), '\n'), kMaxTokenBytes);
    }
  }
  if (parsed.tokens.empty() && parsed.first_fault.empty()) parsed.first_fault = "it holds no token";
  return parsed;
}

}  // namespace

std::string ReadToken(const Path& file) {
  const std::string text = ReadFile(file, kMaxTokenFileBytes);
  const TokenLines parsed = NamingFile(file, [&] { return ParseTokens(text); });
  if (!parsed.first_fault.empty()) throw Error(file, parsed.first_fault);
  return std::string(parsed.tokens.front().first);
}

TokenList::TokenList(Path file) : file_(std::move(file)), can_change_(is_regular_file(file_)) {
  const std::string text = ReadFile(file_, kMaxTokenFileBytes);
  const std::string fault = NamingFile(file_, [&] { return Adopt(text); });
  if (!fault.empty()) throw Error(file_, fault);
}

std::optional<std::string> TokenList::NameOf(std::string_view token) {
  const std::scoped_lock lock(mutex_);
  const FileInfo info = LocalFileSystem().Stat(file_).value_or(FileInfo());
  const std::pair stamp(info.size, info.changed_micros);
  // Two changes within one tick of the file system's clock can have the same stamp.
  if (can_change_ && (stamp != stamp_ || age_.seconds() > 1)) {
    const std::string fault = Adopt(ReadFile(file_, kMaxTokenFileBytes));
    LOG_IF(WARNING, !fault.empty()) << file_.string() << ": " << fault;
    stamp_ = stamp;
    age_.Lap();
  }
  // By hash, so the time that it takes says nothing of how near a guess is.
  const auto found = names_.find(Sha256({token}));
  return found == names_.end() ? std::nullopt : std::optional(found->second);
}

std::string TokenList::Adopt(std::string_view text) {
  if (text_hash_ == Sha256({text})) return "";
  const TokenLines parsed = ParseTokens(text);
  text_hash_ = Sha256({text});
  names_.clear();
  for (const auto& [token, given_name] : parsed.tokens) {
    const std::string hash = Sha256({token});
    const size_t number = numbers_.try_emplace(hash, numbers_.size() + 1).first->second;
    const bool is_named = !given_name.empty() && given_name != token;
    names_[hash] = is_named ? Excerpt(given_name) : fmt::format("token-{}", number);
    LOG_IF(WARNING, token.size() < kAdvisedTokenBytes)
        << file_.string() << ": the token of " << names_[hash] << " could be guessed; give it "
        << kAdvisedTokenBytes << " random characters or more";
  }
  return parsed.first_fault;
}

}  // namespace kifumill::remote

#include "gather/ledger/gathered_list.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "store/chunks.h"

namespace kifumill::gather {
namespace {

constexpr std::string_view kListPrefix = "data/selfplay/";
// Some 150 million games.
constexpr uint64_t kMaxListBytes = uint64_t{16} << 30;

int64_t ListSize(const store::RunDirectory& run, FileSystem& fs) {
  return static_cast<int64_t>(fs.Stat(run.gathered_list()).value_or(FileInfo{}).size);
}

std::string ListText(const store::RunDirectory& run, FileSystem& fs) {
  if (ListSize(run, fs) == 0) return "";
  std::string text = ReadFile(run.gathered_list(), kMaxListBytes, fs);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error(run.gathered_list(), "the file is in UTF-16; save it as UTF-8");
  }
  return text;
}

// What follows "data/selfplay/". A line without that, from a run that kept its games elsewhere,
// is matched by its longest ending that exists here.
std::string GamePath(std::string_view line, const store::RunDirectory& run, FileSystem& fs) {
  std::vector<std::string_view> parts = Split(line, "/");
  std::erase(parts, ".");
  const auto ending = [&](size_t first) {
    return fmt::to_string(fmt::join(std::span(parts).subspan(first), "/"));
  };
  if (line.starts_with(kListPrefix)) return ending(2);
  for (size_t i = parts.size() - 1; i >= 2; --i) {
    if (parts[i - 2] == "data" && parts[i - 1] == "selfplay") return ending(i);
  }
  size_t first = 0;
  while (first + 2 < parts.size() && !fs.Stat(run.selfplay() / ending(first))) ++first;
  return ending(first);
}

std::vector<std::string> ParseList(std::string_view text, const store::RunDirectory& run,
                                   FileSystem& fs) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string> games;
  for (const std::string_view line : Split(text, "\r\n")) {
    if (Trim(line).ends_with(store::kRecordExtension))
      games.push_back(GamePath(Trim(line), run, fs));
  }
  return games;
}

// An append that was cut off leaves the start of a path, which a power cut may pad with zeros.
bool IsTorn(std::string_view last_line) {
  if (last_line.ends_with('\0')) return true;
  if (Trim(last_line).ends_with(store::kRecordExtension)) return false;
  return last_line.starts_with(kListPrefix) || kListPrefix.starts_with(last_line);
}

// Cuts half a line of ours, and ends any other, as Minigo does not. Returns the new size.
int64_t EndLastLine(const store::RunDirectory& run, std::string_view text, FileSystem& fs) {
  const size_t whole = text.find_last_of("\r\n") + 1;
  const std::string_view last = text.substr(whole);
  const bool torn = !last.empty() && IsTorn(last);
  if (torn) fs.Truncate(run.gathered_list(), whole);
  const auto file = fs.OpenForAppending(run.gathered_list());
  if (!last.empty() && !torn) file->Append("\n");
  file->Sync();
  file->Close();
  fs.SyncDirectory(run.chunks());
  return ListSize(run, fs);
}

}  // namespace

std::vector<std::string> ReadGatheredList(const store::RunDirectory& run, FileSystem& fs) {
  return ParseList(ListText(run, fs), run, fs);
}

void AdoptGatheredList(const store::RunDirectory& run, Ledger& ledger, FileSystem& fs) {
  if (ListSize(run, fs) == ledger.ListBytes()) return;
  const std::string text = ListText(run, fs);
  ledger.Transaction([&] {
    ledger.MoveGames(State::kDone, State::kCommitted);
    for (const std::string_view game : ParseList(text, run, fs)) {
      const size_t name = game.rfind('/') + 1;
      ledger.MarkListed(ledger.FolderId(game.substr(0, std::max<size_t>(name, 1) - 1)),
                        game.substr(name));
    }
    for (const auto& [path, model, index] : store::ListChunks(run)) {
      ledger.AddIfNew({model, index, path.filename(), State::kDone});
    }
    ledger.SetListBytes(EndLastLine(run, text, fs));
  });
}

int64_t AppendToGatheredList(const store::RunDirectory& run, std::span<const GameRow> games,
                             FileSystem& fs) {
  const int64_t size = ListSize(run, fs);
  if (games.empty()) return size;
  std::string lines;
  for (const GameRow& game : games) lines += fmt::format("{}{}\n", kListPrefix, game.path);
  const auto file = fs.OpenForAppending(run.gathered_list());
  try {
    file->Append(lines);
    file->Sync();
    file->Close();
  } catch (const Error&) {
    fs.Truncate(run.gathered_list(), size);  // A full disk should not leave half a line.
    throw;
  }
  if (size == 0) fs.SyncDirectory(run.chunks());
  return size + std::ssize(lines);
}

}  // namespace kifumill::gather

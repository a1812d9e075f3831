#include "analysis/output_folder.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "analysis/reports.h"
#include "base/atomic_file.h"
#include "base/compression.h"
#include "base/files.h"
#include "base/text.h"
#include "go/words.h"
#include "preprocessing/record_format.h"
#include "preprocessing/record_reader.h"
#include "store/run_directory.h"

namespace kifumill::analysis {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kAnalysisVersion = 2;
constexpr size_t kIdDigits = 16;

Path SettingsFile(const Options& options) { return options.output_dir / "analysis.json"; }

Json SettingsOf(const Options& options) {
  Json json = {{"version", kAnalysisVersion},
               {"model", options.model->name()},
               {"board_size", options.model->input().board_size},
               {"weights", fmt::format("{:016x}", options.model->fingerprint())},
               {"komi", options.komi},
               {"input_features", Name(options.features)},
               {"input_layout", Name(options.layout)}};
  // The values above stay, since the model supplies them where no flag does.
  for (const auto& [name, text] : options.settings) {
    const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!json.contains(name)) json[name] = number.is_number() ? number : Json(text);
  }
  return json;
}

std::string Plain(const Json& value) {
  return Excerpt(value.is_string() ? value.get<std::string>() : value.dump());
}

// Releases differ in their built-in model, so its name alone would not help.
std::string OtherModel(const std::string& name) {
  return name == "built-in" ? "an earlier built-in model, such as former-built-in.minigo"
                            : "another model, " + name;
}

// Import's files may have such names too, and are of no analysis.
void AddGamesIn(const Path& file, std::vector<uint64_t>& ids) {
  preprocessing::RecordReader reader(file);
  for (preprocessing::Example example; reader.NextExample(example);) {
    if (!example.provenance || example.provenance->worker != "analyze") return;
    const auto id = static_cast<uint64_t>(example.provenance->game);
    if (ids.empty() || ids.back() != id) ids.push_back(id);
  }
}

}  // namespace

bool IsPartName(std::string_view name) {
  if (!go::ConsumeBack(name, {".sgf", ".jsonl", store::kRecordExtension})) return false;
  const size_t dash = name.find_last_not_of("0123456789abcdef");
  return dash != std::string_view::npos && name[dash] == '-' && name.size() - dash == kIdDigits + 1;
}

void CheckOutputFolder(const Options& options) {
  const auto folder = LocalFileSystem().Stat(options.output_dir);
  if (folder && !folder->is_directory) throw Error(options.output_dir, "it is not a folder");
  const Path file = SettingsFile(options);
  if (!LocalFileSystem().Stat(file)) return;
  Json stored = Json::parse(ReadFile(file, 1 << 16), nullptr, /*allow_exceptions=*/false);
  if (!stored.is_object() || !stored["version"].is_number_integer()) {
    throw Error(file, "it is damaged, or another program's");
  }
  if (stored["version"] > kAnalysisVersion) throw Error(file, "it is of a newer release");
  stored.emplace("rules", Name(go::Rules{}));  // Earlier releases knew no others.
  const Json wanted = SettingsOf(options);
  for (const auto& [name, value] : wanted.items()) {
    // Version 1 did not record the constants of the search, so they cannot be compared.
    if (name == "version" || name == "model" || !stored.contains(name)) continue;
    if (Plain(stored[name]) == Plain(value) || stored[name] == value) continue;
    const std::string other = name == "weights" ? OtherModel(Plain(stored["model"]))
                                                : fmt::format("--{}={}", name, Plain(stored[name]));
    throw Error(options.output_dir,
                fmt::format("its games were analyzed with {}; give that to carry on, or another "
                            "--output_dir",
                            other),
                ErrorKind::kMisuse);
  }
}

OutputFolder::OutputFolder(const Options& options) : options_(options) {
  FileSystem& fs = LocalFileSystem();
  if (!fs.Stat(SettingsFile(options))) return;
  Claim();
  fs.Visit(options.output_dir, [&](std::string_view name, bool /*is_directory*/) {
    if (IsPartName(name) && name.ends_with(store::kRecordExtension)) {
      AddGamesIn(options.output_dir / name, done_);
    }
  });
  std::ranges::sort(done_);
}

void OutputFolder::Claim() {
  const std::scoped_lock lock(mutex_);
  if (lock_) return;
  auto held = Lock(options_.output_dir / ".analysis.lock", "another analyze is writing here",
                   LocalFileSystem());
  CheckOutputFolder(options_);
  if (!LocalFileSystem().Stat(SettingsFile(options_))) {
    WriteFileAtomically(SettingsFile(options_),
                        SettingsOf(options_).dump(2, ' ', false, Json::error_handler_t::replace));
  }
  lock_ = std::move(held);
}

bool OutputFolder::Holds(uint64_t id) const { return std::ranges::binary_search(done_, id); }

void OutputFolder::WritePart(const std::string& stem, std::span<const Study> studies) {
  std::string sgf;
  std::string lines;
  std::string records;
  preprocessing::ExampleCodec codec;
  for (const Study& study : studies) {
    // A lone example out of a shuffled chunk is no game.
    if (!study.turns[0].original || study.turns.size() > 1) sgf += AnnotatedSgf(study, options_);
    lines += JsonLines(study);
    for (const preprocessing::Example& example : Relabelled(study, options_)) {
      preprocessing::AppendRecord(records, codec.Serialize(example));
    }
  }
  Claim();
  // A part that was cut short begins with the same game next time, and so replaces its remains.
  const std::string name = options_.output_dir / fmt::format("{}-{:016x}", stem, studies[0].id);
  FileBatch batch;
  if (!sgf.empty()) batch.Add(name + ".sgf", sgf);
  batch.Add(name + ".jsonl", lines);
  batch.Commit();
  WriteFileAtomically(name + std::string(store::kRecordExtension), ZlibCompress(records, 1));
}

}  // namespace kifumill::analysis

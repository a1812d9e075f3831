#include "store/models.h"

#include <algorithm>

#include <glog/logging.h>

#include "net/model_file.h"

namespace kifumill::store {
namespace {

// Every worker asks every second, so an older name costs one comparison. The folder's ctime would
// be cheaper still, but NFS may answer a stat from its cache for a minute.
std::vector<Path> ModelsAfter(std::string_view known, const Path& folder, FileSystem& fs) {
  std::vector<std::string> names;
  fs.Visit(folder, [&](std::string_view name, bool /*is_directory*/) {
    const bool is_model =
        name.ends_with(net::kModelExtension) || name.ends_with(net::kOnnxExtension);
    if (is_model && !name.starts_with('.') && IsOlderModel(known, name)) {
      names.emplace_back(name);
    }
  });
  std::ranges::sort(names, IsOlderModel);
  const bool any_numbered = !names.empty() && ModelNumber(names.back());
  std::vector<Path> models;
  for (const std::string& name : names) {
    if (!any_numbered || ModelNumber(name)) models.push_back(folder / name);
  }
  return models;
}

std::string InputOf(const net::CompiledModel& model) {
  return fmt::format("{0}x{0}, {1}, {2}", model.input().board_size, Name(model.input().features),
                     Name(model.layout()));
}

}  // namespace

Path ModelFile(const RunDirectory& run, std::string_view model) {
  const Path onnx = run.models() / fmt::format("{}{}", model, net::kOnnxExtension);
  return run.fs().Stat(onnx) ? onnx : Path(onnx).replace_extension(net::kModelExtension);
}

std::vector<Path> ListModels(const Path& folder, FileSystem& fs) {
  return ModelsAfter("", folder, fs);
}

ModelFollower::ModelFollower(Path file_or_folder, const net::InferenceOptions& options,
                             FileSystem& fs)
    : source_(std::move(file_or_folder)), options_(options), fs_(fs) {
  CheckAvailable(options_);  // Or else each model would get the blame.
  const auto info = fs_.Stat(source_);
  if (info && !info->is_directory) {
    model_ = std::make_shared<const net::CompiledModel>(source_, options_, fs_);
    loaded_ = source_;
  } else if (!Refresh()) {
    throw Error(source_, ListModels(source_, fs_).empty()
                             ? "there is no model here; 'kifumill bootstrap' writes a first one"
                             : "none of the models here is usable: " + last_refusal_);
  }
}

bool ModelFollower::Refresh() {
  if (loaded_ == source_) return false;
  const std::vector<Path> newer = ModelsAfter(loaded_.filename().native(), source_, fs_);
  return std::any_of(newer.rbegin(), newer.rend(),
                     [&](const Path& file) { return TryLoading(file); });
}

bool ModelFollower::TryLoading(const Path& file) {
  const FileInfo info = fs_.Stat(file).value_or(FileInfo());
  const std::pair version(info.size, info.modified_micros);
  if (refused_.contains(file) && refused_[file] == version) return false;
  try {
    auto model = std::make_shared<const net::CompiledModel>(file, options_, fs_);
    // Its games would not fit the others.
    if (model_ && InputOf(*model) != InputOf(*model_)) {
      throw Error(file, fmt::format("it takes {}, not {}", InputOf(*model), InputOf(*model_)));
    }
    model_ = std::move(model);
    loaded_ = file;
    return true;
  } catch (const Error& error) {
    LOG_IF(WARNING, last_refusal_ != error.what()) << "Passing over " << error.what();
    last_refusal_ = error.what();
    if (error.kind() != ErrorKind::kIo) refused_[file] = version;
    return false;
  }
}

}  // namespace kifumill::store

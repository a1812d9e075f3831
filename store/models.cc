#include "store/models.h"

#include <algorithm>

#include <glog/logging.h>

#include "base/error.h"
#include "base/text.h"
#include "store/run_directory.h"

namespace kifumill::net {
namespace {

// Every worker asks every second, so an older name costs one comparison. The folder's ctime would
// be cheaper still, but NFS may answer a stat from its cache for a minute.
std::vector<Path> ModelsAfter(std::string_view known, const Path& folder) {
  std::vector<Path> models;
  LocalFileSystem().Visit(folder, [&](std::string_view name, bool /*is_directory*/) {
    if (name > known && !name.starts_with('.') && name.ends_with(kModelExtension)) {
      models.push_back(folder / name);
    }
  });
  std::ranges::sort(models, {}, &Path::native);
  return models;
}

}  // namespace

std::vector<Path> ListModels(const Path& folder) { return ModelsAfter("", folder); }

std::string ModelName(int64_t number, std::string_view label) {
  return fmt::format("{:06}-{}", number, label);
}

std::optional<int64_t> ModelNumber(std::string_view name) {
  return ParseNumber<int64_t>(name.substr(0, name.find_first_not_of("0123456789")));
}

ModelFollower::ModelFollower(Path file_or_folder, const InferenceOptions& options)
    : source_(std::move(file_or_folder)), options_(options) {
  CheckAvailable(options_);  // Or else each model would get the blame.
  const auto info = LocalFileSystem().Stat(source_);
  if (info && !info->is_directory) {
    model_ = std::make_shared<const CompiledModel>(source_, options_);
    loaded_ = source_;
  } else if (!Refresh()) {
    throw Error(source_, refused_.empty()
                             ? "there is no model here; 'kifumill bootstrap' writes a first one"
                             : "none of the models here is usable");
  }
}

bool ModelFollower::Refresh() {
  if (loaded_ == source_) return false;
  const std::vector<Path> newer = ModelsAfter(loaded_.filename().native(), source_);
  return std::any_of(newer.rbegin(), newer.rend(),
                     [&](const Path& file) { return TryLoading(file); });
}

bool ModelFollower::TryLoading(const Path& file) {
  const FileInfo info = LocalFileSystem().Stat(file).value_or(FileInfo());
  const std::pair version(info.size, info.modified_micros);
  if (refused_.contains(file) && refused_[file] == version) return false;
  try {
    auto model = std::make_shared<const CompiledModel>(file, options_);
    if (model_ && model->input().board_size != model_->input().board_size) {
      throw Error(file, fmt::format("its board size is {}, not {}", model->input().board_size,
                                    model_->input().board_size));
    }
    model_ = std::move(model);
    loaded_ = file;
    return true;
  } catch (const Error& error) {
    LOG(WARNING) << "Passing over " << error.what();
    refused_[file] = version;
    return false;
  }
}

}  // namespace kifumill::net

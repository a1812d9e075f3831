#include "monitor/page_files.h"

#include <algorithm>
#include <array>

namespace kifumill::monitor {

std::span<const PageFile> StatusPageFiles() {
  static constexpr auto kFiles = std::to_array<PageFile>({
#include "page_files.inc"
  });
  return kFiles;
}

std::optional<Response> ServeFrom(std::span<const PageFile> files, std::string_view path) {
  if (!path.starts_with('/')) return std::nullopt;
  const std::string_view name = path == "/" ? "index.html" : path.substr(1);
  const auto file = std::ranges::find(files, name, &PageFile::name);
  if (file == files.end()) return std::nullopt;
  const std::string type = name.ends_with(".html")  ? "text/html"
                           : name.ends_with(".css") ? "text/css"
                                                    : "text/javascript";
  return Response{.content_type = type + "; charset=utf-8", .body = std::string(file->text)};
}

}  // namespace kifumill::monitor

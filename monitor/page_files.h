#pragma once

#include <span>

#include "monitor/http.h"

namespace kifumill::monitor {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

// Those of page/. Other pages share its style, its board and its charts.
std::span<const PageFile> StatusPageFiles();

// Empty if no file has that path. "/" is index.html.
std::optional<Response> ServeFrom(std::span<const PageFile> files, std::string_view path);

}  // namespace kifumill::monitor

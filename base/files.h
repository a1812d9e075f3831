#pragma once

#include <functional>

#include "base/file_system.h"

namespace kifumill {

// Reads a whole file, refusing one of more than `max_bytes` without reading it.
std::string ReadFile(const Path& path, uint64_t max_bytes, FileSystem& fs = LocalFileSystem());

// Creates `path` and its missing parents, durably.
void CreateDirectories(const Path& path, FileSystem& fs = LocalFileSystem());

// The folder that holds `path`; "." for a bare name.
Path FolderOf(const Path& path);

// Appends `line` and a line end, durably. An unfinished last line, left by a crash, is cut first.
// One writer at a time.
void AppendLine(const Path& path, std::string_view line, FileSystem& fs = LocalFileSystem());

// The files at any depth below `folder` whose name is `wanted`, sorted. Names that start with a
// dot, which include unfinished files, are passed over. Refuses to descend more than 32 levels.
std::vector<Path> FindFiles(const Path& folder, const std::function<bool(std::string_view)>& wanted,
                            FileSystem& fs = LocalFileSystem());

// Expands FILE_OR_DIR arguments: a file stands for itself, and a folder for its FindFiles. Throws
// for a missing path, and for a folder with no `wanted` file, which `kind` then describes.
std::vector<Path> ExpandFolders(std::span<const std::string> arguments,
                                const std::function<bool(std::string_view)>& wanted,
                                std::string_view kind);

}  // namespace kifumill

#pragma once

#include "base/file_system.h"

// Which files hold records, and in which of TensorFlow's three forms.

namespace kifumill::preprocessing {

enum class Compression { kZlib, kGzip, kNone };

// "zlib", "gzip" and "none". Parsing is empty for any other name.
std::string_view Name(Compression compression);
std::optional<Compression> ParseCompression(std::string_view name);

// GZIP for .gz, none for .tfrecord and .tfrecords, and otherwise ZLIB, as for .zz. Case is ignored.
Compression CompressionOf(const Path& path);

// The form that a file's first bytes show. It serves to explain a wrong choice, never to make one.
std::optional<Compression> ApparentCompression(std::string_view start);

// zlib's windowBits for a compressed form.
int WindowBits(Compression compression);

// Whether a name ends in .tfrecord or .tfrecords, perhaps followed by .zz or .gz.
bool IsRecordFileName(std::string_view name);

// Expands FILE_OR_DIR arguments, in their order. A file stands for itself whatever its name, and a
// folder for the record files at any depth below it, sorted. Throws for a missing path and for a
// folder without records.
std::vector<Path> FindRecordFiles(std::span<const std::string> arguments);

}  // namespace kifumill::preprocessing

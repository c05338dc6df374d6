// Writing files safely.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace mest {

/// Writes the whole file or nothing: after a full disk or an interrupt, the old file is as it was.
/// A device, a pipe or standard output is simply written to. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Takes the pieces of a text in order, one at a time but on any thread.
using TextSink = std::function<void(std::string_view piece)>;
using TextSource = std::function<void(const TextSink& sink)>;
/// The same as write_file, for a text that need never be in memory as a whole.
void stream_file(const std::filesystem::path& path, const TextSource& contents);

/// Text as a cell of CSV, which a spreadsheet shows and never runs as a formula.
std::string csv_cell(std::string_view text);

}  // namespace mest

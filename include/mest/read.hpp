// Tables from text files, as people save them. See docs/tables.md for what is understood.
//
//     const mest::Table stars = mest::read_csv("stars.csv");
//     const mest::Table old = mest::read_csv("old.txt", {.decimal = ",", .encoding = "latin1"});
#pragma once

#include <mest/progress.hpp>
#include <mest/table.hpp>

#include <filesystem>
#include <optional>

namespace mest {

/// What is left empty is found from the file.
struct ReadOptions {
  /// One character, "tab", or "space" for aligned columns.
  std::string separator = {};
  /// "." or ",".
  std::string decimal = {};
  /// Needed unless it is UTF-8, or a byte-order mark names it.
  std::string encoding = {};
  /// Only these are converted, which saves time and memory. See columns_used().
  std::optional<std::vector<std::string>> columns = {};
  /// These are not converted. See columns_removed().
  std::vector<std::string> skipped = {};
  /// A row whose every cell is empty counts as a row of missing values, and is not skipped.
  bool keep_empty_rows = false;
  int threads = 0;
  OnProgress on_progress = {};
};

/// The path "-" is standard input. Both throw InputError, naming the line and the cause.
Table read_csv(const std::filesystem::path& path, const ReadOptions& options = {});
Table parse_csv(std::string_view bytes, const std::string& source = "text",
                const ReadOptions& options = {});

}  // namespace mest

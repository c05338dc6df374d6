#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace mest {

/// The bytes of a file, mapped where it is a regular one. The path "-" is standard input.
class FileText {
 public:
  /// Throws InputError, also if there are more than `most_bytes`.
  explicit FileText(const std::filesystem::path& path, std::size_t most_bytes = SIZE_MAX);

  [[nodiscard]] std::string_view text() const { return mapping_ ? mapped_ : streamed_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::shared_ptr<void> mapping_;
  std::string_view mapped_;
  std::string streamed_;
};

}  // namespace mest

#include "framework/data/file_text.hpp"

#include "framework/fail.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace mest {

FileText::FileText(const std::filesystem::path& path, std::size_t most_bytes)
    : name_(path == "-" ? "standard input" : path.string()) {
  const auto cannot_read = [&] {
    fail("cannot read {}: {}", name_, std::generic_category().message(errno));
  };
  const auto check_size = [&](std::size_t size) {
    if (size > most_bytes) fail("{} is larger than the limit of {} MB", name_, most_bytes >> 20U);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  struct stat status{};
  if (file == nullptr || fstat(fileno(file), &status) != 0) cannot_read();

  if (opened && S_ISREG(status.st_mode) && status.st_size > 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    check_size(size);
    void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fileno(file), 0);
    if (bytes == MAP_FAILED) cannot_read();
    mapping_.reset(bytes, [size](void* mapped) { munmap(mapped, size); });
    mapped_ = {static_cast<const char*>(bytes), size};
    return;
  }
  constexpr std::size_t piece = 1 << 16;
  for (std::size_t got = piece; got == piece;) {
    const std::size_t size = streamed_.size();
    streamed_.resize(size + piece);
    got = std::fread(&streamed_[size], 1, piece, file);
    streamed_.resize(size + got);
    check_size(size + got);
  }
  if (std::ferror(file) != 0) cannot_read();
}

}  // namespace mest

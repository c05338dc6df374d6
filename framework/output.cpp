#include <mest/output.hpp>

#include "framework/fail.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>

namespace mest {
namespace {

namespace fs = std::filesystem;

// Holds back the signals that would end the process, so that no temporary file is left behind.
// Any thread may be given one, so a mask on this thread would not do.
class Uninterrupted {
 public:
  Uninterrupted() {
    const std::scoped_lock lock(mutex);
    if (holders++ == 0) swap_handlers(SIG_DFL, hold);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    const std::scoped_lock lock(mutex);
    if (--holders > 0) return;
    swap_handlers(hold, SIG_DFL);
    if (const int signal = held.exchange(0)) kill(getpid(), signal);
  }

 private:
  using Handler = void (*)(int);
  static void hold(int signal) { held = signal; }
  static void swap_handlers(Handler from, Handler to) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
      struct sigaction action{};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == from)
        static_cast<void>(std::signal(signal, to));
    }
  }

  static inline std::mutex mutex;
  static inline int holders = 0;
  static inline std::atomic<int> held = 0;
};

// These return 0, or the errno of the step that failed.
int write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

int write_and_close(int file, const TextSource& contents, bool to_disk) {
  if (file < 0) return errno;
  int error = 0;
  try {
    contents([&](std::string_view piece) {
      if (error == 0) error = write_all(file, piece);
      // The disk starts on this piece while the next is made.
      if (to_disk) sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    });
  } catch (...) {
    close(file);
    throw;
  }
  if (error == 0 && to_disk && fsync(file) != 0) error = errno;
  return close(file) != 0 && error == 0 ? errno : error;
}

int replace(const fs::path& path, const TextSource& contents, const struct stat* old) {
  if (old != nullptr && access(path.c_str(), W_OK) != 0) return errno;
  std::error_code failure;
  const fs::path target = fs::weakly_canonical(path, failure);  // A link stays a link.
  if (failure) return failure.value();
  const fs::path temporary =
      target.parent_path() / fmt::format(".mest-{:08x}.tmp", std::random_device()());
  const Uninterrupted scope;
  const mode_t mode = old != nullptr ? old->st_mode & 0777U : 0666U;
  const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return errno;
  if (old != nullptr) fchmod(file, mode);  // The umask may have narrowed it.
  std::unique_ptr<const char, int (*)(const char*)> litter(temporary.c_str(), unlink);
  if (const int error = write_and_close(file, contents, true)) return error;
  if (rename(temporary.c_str(), target.c_str()) != 0) return errno;
  static_cast<void>(litter.release());
  return 0;
}

// Standard output or error, if it is this file. To replace that would lose all else written there.
std::FILE* stream_to(const struct stat& file) {
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat own{};
    if (fstat(fileno(stream), &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino)
      return stream;
  }
  return nullptr;
}

int write_to(const fs::path& path, const TextSource& contents) {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) return replace(path, contents, nullptr);
  if (std::FILE* stream = stream_to(old)) {
    return std::fflush(stream) != 0 ? errno : write_and_close(dup(fileno(stream)), contents, false);
  }
  if (S_ISREG(old.st_mode)) return replace(path, contents, &old);
  return write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), contents, false);
}

}  // namespace

void write_file(const fs::path& path, std::string_view contents) {
  stream_file(path, [&](const TextSink& sink) { sink(contents); });
}

void stream_file(const fs::path& path, const TextSource& contents) {
  if (const int error = write_to(path, contents))
    fail("cannot write {}: {}", path.string(), std::generic_category().message(error));
}

}  // namespace mest

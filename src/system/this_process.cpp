#include "system/this_process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdlib>

#include "system/text.hpp"

namespace kp {
namespace {

/// Fills each of the three standard streams that is closed with one that refuses its use, so that
/// no file which a library opens can take its number. The programs that we start find it closed
/// still.
void plug_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // `open` takes the lowest free number, which is this one.
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
  }
}

/// Gives false if /proc cannot be read.
bool close_listed_files(int first) {
  const int folder = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) {
    return false;
  }

  alignas(dirent64) std::array<char, 4096> entries{};
  long size = 0;
  while ((size = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view name = entry->d_name;
      int file = -1;
      std::from_chars(name.data(), name.data() + name.size(), file);
      if (file >= first && file != folder) {
        ::close(file);
      }
      at += entry->d_reclen;
    }
  }
  ::close(folder);
  return size == 0;
}

}  // namespace

int process_id() {
  return ::getpid();
}

bool is_main_thread() {
  // glibc has had `gettid` only since 2.30.
  return ::syscall(SYS_gettid) == ::getpid();
}

void close_files_from(int first) {
  // The number of `close_range` on every processor. Linux has had it since 5.9.
  constexpr long close_range_call = 436;
  if (::syscall(close_range_call, first, ~0U, 0) == 0 || close_listed_files(first)) {
    return;
  }
  const long limit = ::sysconf(_SC_OPEN_MAX);
  for (int file = first; file < limit; ++file) {
    ::close(file);
  }
}

bool errors_go_to_terminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

fs::path user_home() {
  if (const auto home = environment("HOME")) {
    return *home;
  }
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(::getuid(), &user, storage.data(), storage.size(), &found);
  return found != nullptr ? user.pw_dir : "";
}

void set_environment(const std::string& name, const std::string& value) {
  ::setenv(name.c_str(), value.c_str(), /*replace=*/1);
}

void prepare_own_program() {
  plug_closed_streams();

  // Servers often ignore this signal, and then the status of a tool that we run is lost.
  std::signal(SIGCHLD, SIG_DFL);

  // A file size limit then gives an error, like a full disk. Unlike an ignored signal, a handled
  // one is back to its default in the programs that we start.
  std::signal(SIGXFSZ, [](int) {});
}

}  // namespace kp

#include "system/folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>

#include "system/text.hpp"

namespace kp {

std::vector<fs::path> temporary_folders() {
  std::vector<fs::path> folders = {environment("TMPDIR").value_or(""), "/tmp",
                                   environment("XDG_RUNTIME_DIR").value_or(""), "/var/tmp",
                                   "/dev/shm"};
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

std::optional<fs::path> private_part_of(const fs::path& parent) {
  struct stat status{};
  if (::stat(parent.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) == 0) {
    return parent;
  }

  const fs::path own = parent / formatted("kernelpack-{}", ::geteuid());
  ::mkdir(own.c_str(), S_IRWXU);
  const bool is_ours = ::lstat(own.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
                       S_ISDIR(status.st_mode) && (status.st_mode & S_IWOTH) == 0;
  return is_ours ? std::optional(own) : std::nullopt;
}

std::optional<fs::path> make_unique_folder(const fs::path& parent) {
  std::string name = parent / "kernelpack-XXXXXX";
  return ::mkdtemp(name.data()) != nullptr ? std::optional(name) : std::nullopt;
}

bool allows_programs(const fs::path& folder) {
  struct statvfs volume{};
  return ::statvfs(folder.c_str(), &volume) == 0 && (volume.f_flag & ST_NOEXEC) == 0;
}

Descriptor lock_folder(const fs::path& folder) {
  Descriptor held(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (!held || TEMP_FAILURE_RETRY(::flock(held.get(), LOCK_EX)) != 0) {
    return {};
  }
  return held;
}

void require_replaceable(const fs::path& path) {
  if (!path.has_filename()) {
    fail(ErrorKind::invalid_argument, "Cannot write '{}': it does not name a file.", path.string());
  }

  struct statx file{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_UID, &file) != 0) {
    // Some sandboxes refuse the call itself, which says nothing about the file.
    if (errno == ENAMETOOLONG || errno == ELOOP) {
      fail_system("write", path);
    }
    return;
  }

  // STATX_ATTR_MOUNT_ROOT, which headers from before Linux 5.8 lack.
  constexpr std::uint64_t mount_root = 0x2000;
  if ((file.stx_attributes & mount_root) != 0) {
    fail(ErrorKind::io, "Cannot replace {}: it is a mount point. Mount its folder instead.",
         path.string());
  }
  if ((file.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0) {
    fail(ErrorKind::io, "Cannot replace {}: it is marked as immutable or append-only.",
         path.string());
  }

  struct stat folder{};
  const uid_t user = ::geteuid();
  if (::stat(fs::canonical(path).parent_path().c_str(), &folder) == 0 &&
      (folder.st_mode & S_ISVTX) != 0 && user != 0 && user != folder.st_uid &&
      user != file.stx_uid) {
    fail(ErrorKind::io, "Cannot replace {}: it is another user's, in a shared folder.",
         path.string());
  }
}

}  // namespace kp

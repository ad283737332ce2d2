// The files that Clang sees.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/include_roots.hpp"
#include "core/job.hpp"

namespace kp::cpu_compiler {

/// The name under which Clang sees what ships with the compiler.
inline constexpr std::string_view builtin_root = "<kernelpack>";

/// Where that really is: beside this program.
const fs::path& builtin_folder();

/// Text that is put into a file as it is read.
struct Insertion {
  std::string path;
  /// Counted from the end, since what precedes a source differs from one reading to the next.
  std::size_t from_end = 0;
  std::string text;

  friend auto operator<=>(const Insertion&, const Insertion&) = default;
};

/// Serves a job's headers under the portable names of `IncludeRoots`, puts those held in memory
/// first, hides NVIDIA's proprietary ones, and notes what was read and what was looked for in vain.
class HeaderFiles : public llvm::vfs::ProxyFileSystem {
 public:
  explicit HeaderFiles(const Job& job);

  /// Makes `text` the file to compile next, with the headers of that input. Returns its path.
  /// The insertions are made in their order.
  std::string set_main_file(std::size_t input, std::string text, std::vector<Insertion> insertions);

  /// The request's folders, after one for the headers in memory.
  const std::vector<std::string>& user_folders() const { return user_folders_; }
  const std::vector<std::string>& system_folders() const { return system_folders_; }
  /// Whether those hold the C++ and C libraries' headers, so that the system's are not needed.
  bool uses_own_standard_headers() const;
  /// Each made-up name of a folder, with the folder.
  std::map<std::string, fs::path> real_folders() const;
  const IncludeRoots& roots() const { return roots_; }
  std::vector<Dependency> dependencies() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return "/"; }

 private:
  const std::string* find_in_memory(const std::string& path) const;
  fs::path resolve(const std::string& path) const;
  llvm::ErrorOr<llvm::vfs::Status> find_file(const std::string& path);
  std::unique_ptr<llvm::vfs::File> serve(const llvm::vfs::Status& status, std::string text) const;
  void note(const std::string& path, std::optional<llvm::StringRef> content);

  const Request& request_;
  IncludeRoots roots_;
  std::vector<std::string> user_folders_;
  std::vector<std::string> system_folders_;
  std::size_t input_ = 0;
  std::string main_path_;
  std::string main_text_;
  std::vector<Insertion> insertions_;
  std::map<std::string, std::optional<Digest>> seen_;
};

}  // namespace kp::cpu_compiler

#include "cpu_compiler/frontend/header_files.hpp"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "core/program_parts.hpp"
#include "cpu_compiler/frontend/spaced_launches.hpp"
#include "system/limits.hpp"

namespace kp::cpu_compiler {
namespace {

namespace vfs = llvm::vfs;

constexpr std::string_view memory_root = "<memory>";
/// Not within `builtin_root`, so that these headers are treated as the system's would be.
constexpr std::string_view standard_root = "<standard>";

/// A file that has been read already, so that the bytes digested are the bytes compiled.
class LoadedFile : public vfs::File {
 public:
  LoadedFile(vfs::Status status, std::string content)
      : status_(std::move(status)), content_(std::move(content)) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/,
                                                               int64_t /*size*/, bool /*null*/,
                                                               bool /*is_volatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(content_, status_.getName());
  }

 private:
  vfs::Status status_;
  std::string content_;
};

vfs::Status made_up_status(const std::string& path, std::uint64_t identity, std::uint64_t size,
                           llvm::sys::fs::file_type type) {
  constexpr std::uint64_t no_device = ~std::uint64_t{0};
  return {path, {no_device, identity}, {}, 0, 0, size, type, llvm::sys::fs::all_read};
}

/// How the names of the toolkit's own headers, and of the folders that hold some, begin.
constexpr std::string_view toolkit_prefixes[] = {"builtin_types",
                                                 "channel_descriptor",
                                                 "common_functions",
                                                 "cooperative_groups",
                                                 "crt",
                                                 "cublas",
                                                 "cuComplex",
                                                 "cuda",
                                                 "cupti",
                                                 "fatbinary",
                                                 "cudnn",
                                                 "cufft",
                                                 "curand",
                                                 "cusolver",
                                                 "cusparse",
                                                 "device_",
                                                 "driver_",
                                                 "host_config",
                                                 "host_defines",
                                                 "library_types",
                                                 "math_constants",
                                                 "math_functions",
                                                 "mma.h",
                                                 "nccl",
                                                 "npp",
                                                 "nv",
                                                 "sm_",
                                                 "surface_",
                                                 "texture_",
                                                 "vector_"};

/// Their licence keeps them out of code for other processors. They are often installed among other
/// headers, as in /usr/include, so it is not enough to leave a folder out of the search.
bool is_toolkit_header(fs::path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    const std::string name = path.filename();
    const fs::path folder = path.parent_path();
    const bool is_cccl = name == "cuda" || name == "nv";
    if (!is_cccl &&
        llvm::any_of(toolkit_prefixes, [&](auto prefix) { return name.starts_with(prefix); }) &&
        is_file(folder / "cuda_runtime_api.h") && is_file(folder / "driver_types.h") &&
        folder != builtin_folder() / "include") {
      return true;
    }
  }
  return false;
}

}  // namespace

const fs::path& builtin_folder() {
  static const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path() / "cpu";
  return folder;
}

HeaderFiles::HeaderFiles(const Job& job)
    : ProxyFileSystem(vfs::getRealFileSystem()),
      request_(job.request),
      roots_(job),
      user_folders_{std::string(memory_root)},
      system_folders_{std::string(builtin_root) + "/include",
                      std::string(builtin_root) + "/clang"} {
  if (!program::is_part(request_.options)) {
    system_folders_.insert(system_folders_.begin(), std::string(builtin_root) + "/placeholders");
  }
  for (const auto& [index, root] : llvm::enumerate(roots_.search_path())) {
    const bool is_users = index < request_.options.include_folders.size();
    (is_users ? user_folders_ : system_folders_).push_back(root);
  }
  if (uses_own_standard_headers()) {
    system_folders_.push_back(std::string(standard_root) + "/c++");
    system_folders_.push_back(std::string(standard_root) + "/c");
  }
}

// A portable build has them. With them, kernels give the same code on every machine. A whole
// program is linked with the system's libraries, so both of its sides must read the system's.
bool HeaderFiles::uses_own_standard_headers() const {
  return !program::is_part(request_.options) && fs::is_directory(builtin_folder() / "standard");
}

std::string HeaderFiles::set_main_file(std::size_t input, std::string text,
                                       std::vector<Insertion> insertions) {
  input_ = input;
  insertions_ = std::move(insertions);
  main_text_ = std::move(text);
  const std::string root = request_.options.no_source_include ? std::string(memory_root)
                                                              : IncludeRoots::source_root(input);
  main_path_ = root + "/<main>";
  return main_path_;
}

std::map<std::string, fs::path> HeaderFiles::real_folders() const {
  std::map<std::string, fs::path> folders = {{std::string(builtin_root), builtin_folder()}};
  for (const std::string& name : roots_.search_path()) {
    folders[name] = roots_.resolve(name);
  }
  const std::string source = IncludeRoots::source_root(input_);
  folders[source] = roots_.resolve(source);
  return folders;
}

std::vector<Dependency> HeaderFiles::dependencies() const {
  std::vector<Dependency> dependencies;
  dependencies.reserve(seen_.size());
  for (const auto& [path, content] : seen_) {
    dependencies.push_back({path, content});
  }
  return dependencies;
}

const std::string* HeaderFiles::find_in_memory(const std::string& path) const {
  if (path == main_path_) {
    return &main_text_;
  }
  // A header answers to its name in whichever folder Clang tries first.
  const llvm::StringRef name =
      path.starts_with('<') ? llvm::StringRef(path).split('/').second : llvm::StringRef(path);
  llvm::SmallString<128> simplified = name;
  llvm::sys::path::remove_dots(simplified, true);
  const auto& headers = request_.inputs[input_].headers;
  for (const llvm::StringRef spelling : {name, simplified.str()}) {
    if (const auto header = headers.find(spelling.str()); header != headers.end()) {
      return &header->second;
    }
  }
  return nullptr;
}

fs::path HeaderFiles::resolve(const std::string& path) const {
  if (path.starts_with(builtin_root)) {
    return builtin_folder().native() + path.substr(builtin_root.size());
  }
  if (path.starts_with(standard_root)) {
    return (builtin_folder() / "standard").native() + path.substr(standard_root.size());
  }
  return roots_.resolve(path);
}

void HeaderFiles::note(const std::string& path, std::optional<llvm::StringRef> content) {
  // What ships with the compiler is part of its identity.
  if (!path.starts_with(builtin_root) && !path.starts_with(standard_root)) {
    seen_.try_emplace(path, content ? std::optional(Digest::of(*content)) : std::nullopt);
  }
}

llvm::ErrorOr<vfs::Status> HeaderFiles::find_file(const std::string& path) {
  if (const std::string* text = find_in_memory(path)) {
    return made_up_status(path, reinterpret_cast<std::uintptr_t>(text), text->size(),
                          llvm::sys::fs::file_type::regular_file);
  }
  if (const fs::path real = resolve(path); !real.empty()) {
    const auto found = getUnderlyingFS().status(real.native());
    if (found && found->isRegularFile() && !is_toolkit_header(real)) {
      return vfs::Status::copyWithNewName(*found, path);
    }
  }
  return std::errc::no_such_file_or_directory;
}

// Whatever is no file passes for a folder. Clang then asks for every file that it could want, also
// in folders that do not exist yet or that exist only in memory.
llvm::ErrorOr<vfs::Status> HeaderFiles::status(const llvm::Twine& path) {
  const std::string name = path.str();
  if (find_file(name)) {
    const auto file = openFileForRead(name);
    return file ? (*file)->status() : file.getError();
  }
  return made_up_status(name, llvm::xxHash64(name), 0, llvm::sys::fs::file_type::directory_file);
}

llvm::ErrorOr<std::unique_ptr<vfs::File>> HeaderFiles::openFileForRead(const llvm::Twine& path) {
  const std::string name = path.str();
  const auto found = find_file(name);
  if (!found) {
    if (!resolve(name).empty()) {
      note(name, std::nullopt);
    }
    return found.getError();
  }
  if (const std::string* text = find_in_memory(name)) {
    return serve(*found, *text);
  }
  if (found->getSize() > limits::source_bytes) {
    return std::errc::file_too_large;
  }
  auto content = llvm::MemoryBuffer::getFile(resolve(name).native(), false, true, true);
  if (!content) {
    return content.getError();
  }
  note(name, (*content)->getBuffer());
  return serve(*found, (*content)->getBuffer().str());
}

std::unique_ptr<vfs::File> HeaderFiles::serve(const vfs::Status& status, std::string text) const {
  for (const auto& [path, from_end, missing] : insertions_) {
    if (path == status.getName() && from_end <= text.size()) {
      text.insert(text.size() - from_end, missing);
    }
  }
  close_up_launches(text);
  const vfs::Status served = vfs::Status::copyWithNewSize(status, text.size());
  return std::make_unique<LoadedFile>(served, std::move(text));
}

}  // namespace kp::cpu_compiler

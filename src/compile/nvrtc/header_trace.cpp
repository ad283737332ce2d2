#include "compile/nvrtc/header_trace.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "compile/nvrtc/standard_headers.hpp"
#include "core/text.hpp"

namespace kp {
namespace {

/// A path at which a standard header can be opened, without a writable folder.
std::optional<std::string> standard_header_file(std::string_view name) {
  const auto text = standard_header(name);
  if (!text) {
    return std::nullopt;
  }
  static std::mutex mutex;
  static std::map<std::string, Descriptor> files;
  const std::scoped_lock lock(mutex);
  Descriptor& file = files[std::string(name)];
  if (!file) {
    Descriptor made(::memfd_create("header", MFD_CLOEXEC));
    if (::write(made.get(), text->data(), text->size()) != std::ssize(*text)) {
      fail_system("hold in memory the header", name);
    }
    file = std::move(made);
  }
  return formatted("/proc/self/fd/{}", file.get());
}

}  // namespace

HeaderTrace::HeaderTrace(const IncludeRoots& roots, std::size_t input, std::string main_file)
    : roots_(roots),
      source_root_(IncludeRoots::source_root(input)),
      main_file_(std::move(main_file)) {}

std::optional<std::string> HeaderTrace::redirect(const char* path, Access access) noexcept {
  try {
    return trouble_ ? std::nullopt : locate(path, access);
  } catch (...) {
    trouble_ = std::current_exception();
    return std::nullopt;
  }
}

std::optional<std::string> HeaderTrace::locate(std::string_view path, Access access) {
  if (access == Access::read && ++reads_ > limits::included_files) {
    fail(ErrorKind::limit, "{} opens more headers than the limit of {}.", main_file_,
         limits::included_files);
  }
  if (path.starts_with(standard_root)) {
    return standard_header_file(path.substr(std::min(standard_root.size() + 1, path.size())));
  }
  if (path.starts_with("/proc/") || path.starts_with("/sys/") ||
      (!own_folder_.empty() && path.starts_with(own_folder_.native()))) {
    return std::string(path);
  }
  // NVRTC looks for the source and its own built-in headers on disk too, but never uses the answer.
  if (access == Access::look && (path == main_file_ || path.starts_with("__nv_"))) {
    return std::nullopt;
  }
  const bool rooted = path.starts_with('/') || path.starts_with('<');
  const std::string portable = rooted ? std::string(path) : formatted("{}/{}", source_root_, path);
  const fs::path real = roots_.resolve(portable);
  if (real.empty()) {
    return path == "." ? std::optional<std::string>(".") : std::nullopt;
  }
  if (!seen_.contains(portable)) {
    note(portable, real);
  }
  if (portable.starts_with("<system") && portable.ends_with(cub_umbrella) && is_file(real)) {
    return standard_header_file(cub_umbrella);
  }
  return real.native();
}

void HeaderTrace::note(const std::string& portable, const fs::path& real) {
  std::error_code absent;
  const fs::file_status status = fs::status(real, absent);
  // NVRTC looks at the folders around the working one, which must not count.
  if (fs::is_directory(status) && portable.starts_with('/')) {
    return;
  }
  if (!fs::exists(status) || fs::is_directory(status)) {
    seen_[portable] = std::nullopt;
    return;
  }
  if (++headers_ > limits::distinct_headers) {
    fail(ErrorKind::limit, "{} includes more different headers than the limit of {}.", main_file_,
         limits::distinct_headers);
  }
  const std::string text = read_file(real, limits::source_bytes);
  seen_[portable] = Digest::of(text);
  if (!portable.starts_with("<system")) {
    std::ranges::move(scan_kernels(text), std::back_inserter(kernels_));
  }
}

void HeaderTrace::opened(std::FILE* file) noexcept {
  std::array<char, 3> start{};
  const int descriptor = ::fileno(file);
  if (::pread(descriptor, start.data(), start.size(), 0) == std::ssize(start) &&
      without_byte_order_mark({start.data(), start.size()}).empty()) {
    std::fseek(file, start.size(), SEEK_SET);
  }
}

void HeaderTrace::rethrow() const {
  if (trouble_) {
    std::rethrow_exception(trouble_);
  }
}

std::vector<Dependency> HeaderTrace::dependencies() const {
  std::vector<Dependency> dependencies;
  dependencies.reserve(seen_.size());
  for (const auto& [path, content] : seen_) {
    dependencies.push_back({path, content});
  }
  return dependencies;
}

}  // namespace kp

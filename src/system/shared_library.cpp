#include "system/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "system/debug_information.hpp"
#include "system/file.hpp"
#include "system/processor/processor.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

/// The loader takes a path that it has seen before for the library it loaded then, and descriptors
/// are reused. So each path spells a number of its own, in "/" and "/." steps: an address tells
/// this copy of kernelpack from others in the process, and a counter does the rest.
std::string unique_path_of(const MemoryFile& file) {
  static std::atomic<std::uintptr_t> counter = 0;

  // A debugger opens this path too, and to it "self" would be the debugger. Every start comes this
  // way, and `fs::read_symlink` would page in more of the C++ library.
  std::array<char, 32> process = {};
  const bool is_known = ::readlink("/proc/self", process.data(), process.size() - 1) > 0;
  std::string path = formatted("/proc/{}/fd", is_known ? process.data() : "self");

  for (std::uintptr_t number : {reinterpret_cast<std::uintptr_t>(&counter), ++counter}) {
    for (; number != 0; number >>= 1) {
      path += (number & 1) != 0 ? "/." : "/";
    }
    path += "/../fd";
  }
  const std::string plain = file.path();
  return path + plain.substr(plain.rfind('/'));
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& file)
    : handle_(::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)) {
  if (handle_ == nullptr) {
    fail(ErrorKind::not_found, "{}", ::dlerror());
  }
}

SharedLibrary SharedLibrary::from_memory(std::string_view bytes) {
  if (const char* family = processor::foreign_family(bytes)) {
    fail(ErrorKind::unsupported, "it is for {}, and this processor is {}", family,
         processor::own.name);
  }

  auto file = std::make_shared<MemoryFile>(bytes);
  const std::string path = unique_path_of(*file);

  SharedLibrary library;
  library.handle_ = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library.handle_ == nullptr) {
    fail(ErrorKind::not_found, "{}", replace_all(::dlerror(), path + ": ", ""));
  }

  // A debugger comes back to the file whenever it needs more of it. Other libraries must not hold
  // a descriptor each.
  if (!has_debug_information(bytes)) {
    file.reset();
  }
  library.unloader_.reset(library.handle_, [file](void* handle) { ::dlclose(handle); });
  return library;
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* SharedLibrary::find(const char* symbol) const {
  return ::dlsym(handle_, symbol);
}

SharedLibrary::Function SharedLibrary::operator[](const char* symbol) const {
  void* address = find(symbol);
  if (address == nullptr) {
    fail(ErrorKind::unsupported, "{} is too old: it has no {}.", path(), symbol);
  }
  return {address};
}

}  // namespace kp

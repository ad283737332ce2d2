// lld reads and writes only through paths, so it is given those of a memory file and a pipe.
#include <fcntl.h>
#include <lld/Common/Driver.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <future>
#include <span>
#include <system_error>

#include "cpu_compiler/backend.hpp"
#include "cpu_compiler/codegen/codegen.hpp"

LLD_HAS_DRIVER(elf)

namespace kp::cpu_compiler {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {
    if (number < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot link CPU code");
    }
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

 private:
  int number_;
};

struct LinkerInput : Descriptor {
  explicit LinkerInput(StringRef bytes) : Descriptor(memfd_create("input", MFD_CLOEXEC)) {
    raw_fd_ostream(number(), false) << bytes;
  }
};

std::string link_shared(std::vector<std::string> arguments) {
  std::array<int, 2> ends = {-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  const Descriptor reader(ends[0]);
  auto output = std::async(std::launch::async, [&] {
    SmallString<0> bytes;
    cantFail(sys::fs::readNativeFileToEOF(reader.number(), bytes));
    return std::string(bytes);
  });

  std::string log;
  raw_string_ostream stream(log);
  {
    const Descriptor writer(ends[1]);
    arguments.insert(arguments.begin(), {"ld.lld", "-shared", "--threads=1", "-o", writer.path()});
    const auto pointers = map_to_vector(arguments, std::mem_fn(&std::string::c_str));
    if (lld::lldMain(pointers, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0) {
      throw std::runtime_error("cannot link CPU code: " + log);
    }
  }
  return output.get();
}

/// Throws if the object needs anything that the C library does not have.
bool needs_c_library(StringRef bytes) {
  const auto file = cantFail(object::ObjectFile::createObjectFile({bytes, ""}));
  bool needed = false;
  for (const object::SymbolRef& symbol : file->symbols()) {
    const StringRef name = cantFail(symbol.getName());
    const std::uint32_t flags = cantFail(symbol.getFlags());
    if ((flags & object::SymbolRef::SF_Undefined) == 0 ||
        (flags & object::SymbolRef::SF_Hidden) != 0 || name == "_GLOBAL_OFFSET_TABLE_") {
      continue;
    }
    if (!is_c_library_function(name)) {
      throw Refusal("the CPU target does not support an operation that needs " + name.str());
    }
    needed = true;
  }
  return needed;
}

}  // namespace

std::vector<std::byte> link_library(ArrayRef<SmallString<0>> objects) {
  std::vector<std::string> arguments = {"-z", "noexecstack", "--hash-style=gnu"};
  std::deque<LinkerInput> inputs;
  for (const SmallString<0>& object : objects) {
    arguments.push_back(inputs.emplace_back(object).path());
  }
  // An empty library of the right name records the dependency, whatever this machine has.

  if (count_if(objects, needs_c_library) != 0) {
    const LinkerInput nothing(" ");
    const std::string maths =
        link_shared({nothing.path(), "-m", "elf_x86_64", "-soname", "libm.so.6"});
    arguments.push_back(inputs.emplace_back(maths).path());
  }
  const std::string library = link_shared(arguments);
  const auto bytes = std::as_bytes(std::span(library));
  return {bytes.begin(), bytes.end()};
}

}  // namespace kp::cpu_compiler

// lld reads and writes only through paths, so it is given those of a memory file and a pipe.
#include <lld/Common/Driver.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>

#include <deque>
#include <future>
#include <span>

#include "cpu_compiler/backend.hpp"
#include "cpu_compiler/codegen/codegen.hpp"
#include "system/file.hpp"

LLD_HAS_DRIVER(elf)

namespace kp::cpu_compiler {
namespace {

std::string link_shared(std::vector<std::string> arguments, const Processor& processor) {
  append_range(arguments, processor.linker_arguments);

  Pipe pipe;
  auto output = std::async(std::launch::async, [&] {
    SmallString<0> bytes;
    cantFail(sys::fs::readNativeFileToEOF(pipe.reader.get(), bytes));
    return std::string(bytes);
  });

  std::string log;
  raw_string_ostream stream(log);
  {
    const Descriptor writer = std::move(pipe.writer);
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

std::vector<std::byte> link_library(ArrayRef<SmallString<0>> objects, const Processor& processor) {
  std::vector<std::string> arguments = {"-z", "noexecstack", "--hash-style=gnu"};
  std::deque<MemoryFile> inputs;
  for (const SmallString<0>& object : objects) {
    arguments.push_back(inputs.emplace_back(object.str()).path());
  }

  // As from an archive: only if a kernel calls it.
  const MemoryFile dispatcher(toStringRef(processor.dispatcher_object));
  arguments.insert(arguments.end(), {"--start-lib", dispatcher.path(), "--end-lib"});

  // An empty library of the right name records the dependency, whatever this machine has.
  if (count_if(objects, needs_c_library) != 0) {
    const MemoryFile nothing(" ");
    const std::string maths = link_shared({nothing.path(), "-soname", "libm.so.6"}, processor);
    arguments.push_back(inputs.emplace_back(maths).path());
  }
  const std::string library = link_shared(arguments, processor);
  const auto bytes = std::as_bytes(std::span(library));
  return {bytes.begin(), bytes.end()};
}

}  // namespace kp::cpu_compiler

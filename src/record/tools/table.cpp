#include <algorithm>

#include "record/stand_ins/program_names.h"
#include "record/tools/tools.hpp"
#include "system/text.hpp"

namespace kp::record {

std::span<const Compiler> compilers() {
  static constexpr Compiler table[] = {
      {"libnvrtc.so.12", &nvrtc_tool},          //
      {"libnvrtc.so.13", &nvrtc_tool},          //
      {"libnvvm.so.4", &nvvm_tool},             //
      {"libnvJitLink.so.12", &nvjitlink_tool},  //
      {"libnvJitLink.so.13", &nvjitlink_tool},  //
      {"nvcc", &nvcc_tool},
      {"ptxas", &ptxas_tool},
      {"nvlink", &nvlink_tool},
      {"cuobjdump", &cuobjdump_tool},
      {"gcc", &gcc_tool},
      {"g++", &gxx_tool},
      {"cc", &cc_tool},
      {"c++", &cxx_tool},
      {"clang", &clang_tool},
      {"clang++", &clangxx_tool},
      {"ld", &ld_tool},
  };
  return table;
}

const Compiler* find_compiler(std::string_view file_name) {
  const auto found = std::ranges::find(compilers(), file_name, &Compiler::file_name);
  return found == compilers().end() ? nullptr : &*found;
}

const Compiler& compiler_named(std::string_view file_name) {
  const Compiler* compiler = find_compiler(file_name);
  if (compiler == nullptr) {
    fail(ErrorKind::unsupported, "This release has no stand-in for {}. Upgrade kernelpack.",
         file_name);
  }
  return *compiler;
}

const Compiler* find_program(const std::string& file_name) {
  const char* family = contains(file_name, "/") ? nullptr : program_family(file_name.c_str());
  return family != nullptr ? find_compiler(family) : nullptr;
}

}  // namespace kp::record

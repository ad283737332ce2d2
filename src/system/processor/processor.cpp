#include "system/processor/processor.hpp"

#include <elf.h>

#include <cstring>

namespace kp::processor {

const char* foreign_family(std::string_view elf_file) {
  Elf64_Ehdr header = {};
  if (elf_file.size() < sizeof header || !elf_file.starts_with(ELFMAG)) {
    return nullptr;
  }
  std::memcpy(&header, elf_file.data(), sizeof header);

  for (const Family& family : families) {
    if (family.elf_machine == header.e_machine && &family != &own) {
      return family.name;
    }
  }
  return nullptr;
}

}  // namespace kp::processor

#pragma once

// Which programs have a stand-in, under whatever name they are installed. C includes this too.

#include <string.h>

// NOLINTBEGIN(modernize-*): it is C as well.

/// The name in tools/table.cpp of the program that is installed as `file_name`, or null. It is
/// "g++" for "g++-12" and for "x86_64-conda-linux-gnu-g++".
static inline const char* program_family(const char* file_name) {
  static const char* const families[] = {"nvcc", "ptxas", "nvlink", "cuobjdump", "gcc", "g++",
                                         "cc",   "c++",   "clang",  "clang++",   "ld"};

  // What follows a target's triple, and comes before a version.
  const char* name = file_name;
  const char* triple = strstr(name, "-linux-");
  if (triple && strchr(triple + strlen("-linux-"), '-')) {
    name = strchr(triple + strlen("-linux-"), '-') + 1;
  }
  size_t length = strcspn(name, "-.");
  const char* rest = name + length;
  const int is_version = rest[0] == '-' && rest[1 + strspn(rest + 1, "0123456789.")] == '\0';
  if (rest[0] != '\0' && !is_version && strcmp(rest, ".bfd") != 0) {
    length = 0;
  }

  for (size_t i = 0; i < sizeof families / sizeof *families; ++i) {
    if (strlen(families[i]) == length && strncmp(name, families[i], length) == 0) {
      return families[i];
    }
  }
  return NULL;
}

// NOLINTEND(modernize-*)

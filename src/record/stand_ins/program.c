// Each program in bin/. The build defines ENTRY. A session has copies under many compilers' names.

#define _GNU_SOURCE

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "record/stand_ins/engine.h"

int main(int count, char** arguments) {
  char path[PATH_MAX] = "";
  const bool is_known = readlink("/proc/self/exe", path, sizeof path - 1) > 0;
  return ENTRY(basename(is_known ? path : arguments[0]), count, arguments);
}

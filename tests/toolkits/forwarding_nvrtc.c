// An NVRTC that hands every call to the one in REAL_NVRTC, and says that it is VERSION. The files
// that it reads are out of sight, as those of a later release might be.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef long Word;
typedef Word Function(Word, Word, Word, Word, Word, Word);

#define FORWARD(name)                                                    \
  Word name(Word a, Word b, Word c, Word d, Word e, Word f) {            \
    void* real = dlopen(getenv("REAL_NVRTC"), RTLD_NOW | RTLD_DEEPBIND); \
    return ((Function*)dlsym(real, #name))(a, b, c, d, e, f);            \
  }
#define FORWARD_RESULT(name) FORWARD(name) FORWARD(name##Size)

int nvrtcVersion(int* major, int* minor) {
  *major = VERSION / 10;
  *minor = VERSION % 10;
  return 0;
}

// So that it imports fopen, like a real one.
FILE* open_unused(const char* path) {
  return fopen(path, "r");
}

// clang-format off
FORWARD(nvrtcGetErrorString) FORWARD(nvrtcGetNumSupportedArchs) FORWARD(nvrtcGetSupportedArchs)
FORWARD(nvrtcCreateProgram) FORWARD(nvrtcDestroyProgram) FORWARD(nvrtcCompileProgram)
FORWARD(nvrtcAddNameExpression) FORWARD(nvrtcGetLoweredName) FORWARD_RESULT(nvrtcGetProgramLog)
FORWARD_RESULT(nvrtcGetPTX) FORWARD_RESULT(nvrtcGetCUBIN) FORWARD_RESULT(nvrtcGetLTOIR)

#pragma once

// The CMake target `kernelpack::compiler` defines KERNELPACK_HOME_HINT as the folder that it was
// found in. This leaves that folder in the program, so that the library can find its workers.

#ifdef KERNELPACK_HOME_HINT
extern "C" [[gnu::used]] inline const char* const kernelpack_home_hint = KERNELPACK_HOME_HINT;
#endif

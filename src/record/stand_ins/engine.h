#pragma once

// How the toolkit's libraries and programs call the engine. They are in C so that they bring
// nothing but the C library into an application, whose C++ library may be another than the
// system's.

#include <stdbool.h>
#include <stdint.h>

#include "toolchain/stand_in_layout.h"

/// No function of the compilers takes more, and each argument is an integer or a pointer.
#define KERNELPACK_MOST_ARGUMENTS 12

/// An empty file in a session. A process that cannot leave word of something there removes it,
/// which even a full disk allows.
#define KERNELPACK_WHOLE_FILE "whole"

#ifdef __cplusplus
extern "C" {
#endif

/// The engine's entry for a call of `function` in the stand-in that was loaded from `path`.
uintptr_t kernelpack_engine_call(const char* file_name, const char* path, const char* function,
                                 const uintptr_t* arguments);

/// The engine's entries for the programs in bin/: a compiler's stand-in, and `rebuild`.
int kernelpack_engine_program(const char* file_name, int count, char** arguments);
int kernelpack_engine_rebuild(const char* file_name, int count, char** arguments);

/// The engine's entry for a framework's adapter, which asks for one of the actions of
/// engine/cache_entry.cpp to be done to `subject`. Says whether it was.
bool kernelpack_engine_cache(const char* action, const char* framework, const char* subject);

/// The redirector's entry for a process that it does not audit. From now on `dlopen` gives
/// stand-ins for compilers. False if the system does not allow that.
bool kernelpack_redirect_dlopen(const char* session_folder);

#ifdef __cplusplus
}
#endif

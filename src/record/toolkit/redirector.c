// An auditor of the dynamic loader (see rtld-audit(7)) that puts a stand-in in the place of every
// compiler that a process loads or becomes.
//
// Preloading would miss a library that is opened by its full path, and would not tell which real
// library the application meant. Here the loader's own search finds that one, and the stand-in
// learns it from the path that it was loaded by.

#define _GNU_SOURCE

#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/stand_in_layout.h"

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
  char text[PATH_MAX];
} Path;

static const char* const stems[] = {"libnvrtc.so", "libnvvm.so", "libnvJitLink.so"};

static Path session;
// The loader calls us under its lock, so one of each is enough.
static Path answer;
static Path last_real_path;
static Path last_file_name;

/// Gives an empty path, which names no file, if the text is too long.
__attribute__((format(printf, 1, 2))) static Path make_path(const char* format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text) {
    path.text[0] = '\0';
  }
  va_end(arguments);
  return path;
}

static bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool exists(Path path) {
  return access(path.text, F_OK) == 0;
}

/// "libnvrtc.so" for any path of an NVRTC that may be redirected, and so on; else null.
static const char* stem_of(const char* path) {
  for (size_t i = 0; i < sizeof stems / sizeof *stems; ++i) {
    if (starts_with(basename(path), stems[i]) && !starts_with(path, KERNELPACK_REAL_PREFIX) &&
        !starts_with(path, session.text)) {
      return stems[i];
    }
  }
  return NULL;
}

/// "libnvrtc.so.13" for "libnvrtc.so.13.0.88". Empty if the name has no version.
static Path with_major_version(const char* path, const char* stem) {
  const char* name = basename(path);
  if (!starts_with(name, stem) || name[strlen(stem)] != '.') {
    return (Path){""};
  }
  const size_t length = strlen(stem) + 1;
  return make_path("%.*s", (int)(length + strspn(name + length, "0123456789")), name);
}

static Path provided(const char* name) {
  return make_path("%s/" KERNELPACK_PROVIDED_FOLDER "/%s", session.text, name);
}

/// A path to `stand_in` that begins with the folder of `real`.
static Path detour(const Path* real, const Path* stand_in) {
  const int folder_length = (int)(basename(real->text) - real->text) - 1;
  Path path = make_path("%.*s" KERNELPACK_DETOUR_MARK, folder_length, real->text);
  for (int i = 0; i < folder_length; ++i) {
    if (real->text[i] == '/') {
      path = make_path("%s../", path.text);
    }
  }
  return make_path("%s%s", path.text, stand_in->text + 1);
}

EXPORTED unsigned la_version(unsigned version) {
  return session.text[0] == '\0' ? 0 : version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  const char* stem = stem_of(name);
  if (stem == NULL) {
    return (char*)name;
  }

  Path real;
  if (strchr(name, '/') != NULL && realpath(name, real.text) != NULL) {
    last_real_path = real;
    last_file_name = with_major_version(real.text, stem);
    if (last_file_name.text[0] == '\0') {
      // CUDA 12's wheel ships NVVM with no version in its name.
      const bool is_nvvm = strcmp(stem, "libnvvm.so") == 0;
      last_file_name = make_path("%s", is_nvvm ? "libnvvm.so.4" : basename(name));
    }
    const Path stand_in =
        make_path("%s/" KERNELPACK_TOOLKIT_FOLDER "/lib64/%s", session.text, last_file_name.text);
    answer = exists(stand_in) ? detour(&real, &stand_in) : make_path("%s", name);
    return answer.text;
  }
  if (flag != LA_SER_ORIG) {
    return (char*)name;
  }

  const Path versioned = with_major_version(name, stem);
  if (realpath(provided(versioned.text[0] != '\0' ? versioned.text : stem).text, answer.text)) {
    return answer.text;
  }
  // Clients try the newest version first, and must settle on the one that was recorded.
  return exists(provided(stem)) ? NULL : (char*)name;
}

EXPORTED unsigned la_objopen(struct link_map* map, Lmid_t lmid, uintptr_t* cookie) {
  (void)lmid;
  (void)cookie;
  if (stem_of(map->l_name) != NULL && last_real_path.text[0] != '\0') {
    const Path note =
        make_path("%s/" KERNELPACK_LOADED_FOLDER "/%s", session.text, last_file_name.text);
    // It fails if another process was first.
    (void)!symlink(last_real_path.text, note.text);
  }
  return 0;
}

/// glibc passes a library's constructors the arguments of `main`.
__attribute__((constructor)) static void start(int count, char** arguments) {
  (void)count;
  const char* folder = getenv(KERNELPACK_SESSION_VARIABLE);
  session = make_path("%s", folder != NULL ? folder : "");

  Path program = {""};
  if (folder == NULL || readlink("/proc/self/exe", program.text, sizeof program.text - 1) < 0 ||
      strcmp(basename(program.text), "nvcc") != 0 || starts_with(program.text, session.text)) {
    return;
  }
  setenv(KERNELPACK_NVCC_VARIABLE, program.text, 1);
  execv(make_path("%s/" KERNELPACK_TOOLKIT_FOLDER "/bin/nvcc", session.text).text, arguments);
}

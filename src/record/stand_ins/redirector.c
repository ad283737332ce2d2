// An auditor of the dynamic loader (see rtld-audit(7)) that puts a stand-in in the place of every
// compiler that a process loads or becomes.
//
// Preloading would miss a library that is opened by its full path, and would not tell which real
// library the application meant. Here the loader's own search finds that one, and the stand-in
// learns it from the path that it was loaded by.

#define _GNU_SOURCE

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "record/stand_ins/program_names.h"
#include "record/stand_ins/redirection.h"
#include "record/stand_ins/static_tls.h"
#include "toolchain/stand_in_layout.h"

// The loader calls us under its lock, so one of each is enough.
static Redirection latest;
static bool has_started;  // The libraries that the program is linked with are all loaded.

static char** program_arguments;

EXPORTED unsigned la_version(unsigned version) {
  return session.text[0] == '\0' ? 0 : version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  if (!is_compiler(name)) {
    return (char*)name;
  }

  redirect(name, flag == LA_SER_ORIG, &latest);
  if (strcmp(latest.load.text, name) == 0) {
    return (char*)name;
  }
  return latest.load.text[0] != '\0' ? latest.load.text : NULL;
}

EXPORTED unsigned la_objopen(struct link_map* map, Lmid_t lmid, uintptr_t* cookie) {
  (void)lmid;
  (void)cookie;
  if (!has_started) {
    make_room_for_tls(map->l_name, program_arguments);
  }
  if (is_compiler(map->l_name)) {
    note_real_library(&latest);
  }
  return 0;
}

EXPORTED void la_activity(uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  has_started = has_started || flag == LA_ACT_CONSISTENT;
}

/// Becomes the session's stand-in for this program, if it has one.
static void become_stand_in(char** arguments) {
  Path program = {""};
  if (readlink("/proc/self/exe", program.text, sizeof program.text - 1) < 0 ||
      program_family(basename(program.text)) == NULL || starts_with(program.text, session.text)) {
    return;
  }

  // A driver goes by the name that it was called by: clang++ is a link to clang.
  const char* called = (const char*)getauxval(AT_EXECFN);
  if (called == NULL || program_family(basename(called)) == NULL) {
    called = program.text;
  }
  const Path stand_in =
      make_path("%s/" KERNELPACK_TOOLKIT_FOLDER "/" KERNELPACK_WATCHED_FOLDER "/%s", session.text,
                program_family(basename(called)));
  if (access(stand_in.text, X_OK) == 0) {
    setenv(KERNELPACK_PROGRAM_VARIABLE, called, 1);
    execv(stand_in.text, arguments);
  }
}

/// glibc passes a library's constructors the arguments of `main`.
__attribute__((constructor)) static void start(int count, char** arguments) {
  (void)count;
  program_arguments = arguments;
  const char* folder = getenv(KERNELPACK_SESSION_VARIABLE);
  session = make_path("%s", folder != NULL ? folder : "");
  if (folder != NULL) {
    become_stand_in(arguments);
  }
}

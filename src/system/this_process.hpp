#pragma once

// What a process can learn of itself, and how our own programs set themselves up.

#include "system/file.hpp"

namespace kp {

/// It changes in a forked child.
int process_id();

bool is_main_thread();

/// `closefrom`, which glibc has had only since 2.34. It allocates nothing, so a forked child may
/// call it.
void close_files_from(int first);

/// Whether a person is likely to be watching the standard error.
bool errors_go_to_terminal();

/// HOME, or else what the system has for this user. Empty if there is neither.
fs::path user_home();

/// No other thread may read the environment meanwhile.
void set_environment(const std::string& name, const std::string& value);

/// Undoes what a program's parent may have left it with, so that no file or status is lost. For our
/// own programs only: a library must leave the application's streams and signals as they are.
void prepare_own_program();

}  // namespace kp

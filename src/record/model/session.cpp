#include "record/model/session.hpp"

#include <algorithm>
#include <fstream>

#include "record/stand_ins/engine.h"
#include "system/digest.hpp"
#include "system/text.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp::record {
namespace {

constexpr const char* python_hook_folder = "kernelpack-python";
constexpr const char* host_programs_folder = "kernelpack-host";

/// Takes the paths that end so out of a list such as PATH.
void remove_from_list(Environment& variables, const char* name, std::string_view ending) {
  const auto list = variables.find(name);
  if (list == variables.end() || !contains(list->second, ending)) {
    return;
  }
  std::vector<std::string> others;
  for (const std::string_view path : split(list->second, ':')) {
    if (!path.ends_with(ending)) {
      others.emplace_back(path);
    }
  }
  list->second = join(others, ":");
  if (others.empty()) {
    variables.erase(list);
  }
}

}  // namespace

fs::path Session::python_hook() const {
  return folder_ / python_hook_folder;
}

fs::path Session::toolkit() const {
  return folder_ / KERNELPACK_TOOLKIT_FOLDER;
}

fs::path Session::host_programs() const {
  return toolkit() / host_programs_folder;
}

fs::path Session::entry_mark(std::string_view framework, const fs::path& entry) const {
  return entry_marks() / Hasher().add(framework).add(entry.native()).finish().hex();
}

fs::path Session::provided() const {
  return folder_ / KERNELPACK_PROVIDED_FOLDER;
}

fs::path Session::loaded() const {
  return folder_ / KERNELPACK_LOADED_FOLDER;
}

fs::path Session::whole_mark() const {
  return folder_ / KERNELPACK_WHOLE_FILE;
}

void Session::deposit(const fs::path& file, std::string_view bytes) {
  if (!is_file(file)) {
    AtomicFile writer(file);
    writer.append(bytes);
    writer.commit(AtomicFile::Durability::lazy);
  }
}

void Session::leave_mark(const fs::path& file) {
  const std::ofstream emptied(file);
}

void Session::add_setting(const char* kind, const std::string& name, std::string_view value) const {
  fs::create_directories(settings() / kind);
  deposit(settings() / kind / name, value);
}

void Session::add_note(std::string_view message, std::string_view subject) const {
  std::error_code ignored;  // The deposit then says what is wrong.
  fs::create_directory(folder_ / "notes", ignored);
  try {
    deposit(folder_ / "notes" / Hasher().add(message).add(subject).finish().hex(), message);
  } catch (const Error&) {
    fs::remove(whole_mark(), ignored);
    throw;
  }
}

std::vector<std::string> Session::notes() const {
  std::vector<std::string> messages;
  for (const fs::path& name : files_under(folder_ / "notes")) {
    messages.push_back(read_file(folder_ / "notes" / name));
  }
  std::ranges::sort(messages);

  if (!is_file(whole_mark())) {
    messages.push_back(
        formatted("Some requests left no record, because {} was full or was removed. Set TMPDIR to "
                  "a folder with room, and run the command again.",
                  folder_.string()));
  }
  return messages;
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator item(folder, error), end; !error && item != end;
       item.increment(error)) {
    // A writer that was killed may have left its temporary file.
    if (is_file(item->path()) && item->path().extension() != ".tmp") {
      files.push_back(item->path().lexically_relative(folder));
    }
  }
  std::ranges::sort(files);
  return files;
}

Archive open_for_replay(const fs::path& pack, const std::optional<PublicKey>& required_key) {
  Archive archive(pack);
  if (required_key) {
    archive.require_signature(*required_key);
  }
  return archive;
}

Environment environment_without_stand_ins() {
  Environment variables = current_environment();
  for (const char* name :
       {variable::replay, variable::replay_key, variable::fallback, variable::keep_source,
        variable::strict, KERNELPACK_SESSION_VARIABLE, KERNELPACK_PROGRAM_VARIABLE}) {
    variables.erase(name);
  }
  remove_from_list(variables, "LD_AUDIT", KERNELPACK_REDIRECTOR_FILE);
  remove_from_list(variables, "PYTHONPATH", python_hook_folder);
  remove_from_list(variables, "PATH", host_programs_folder);
  return variables;
}

}  // namespace kp::record

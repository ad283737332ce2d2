#pragma once

// The calls of programs that mind where a file stands among the options, as linkers do. Such a
// call has a `file_mark` in its options for each input, in order.
//
// A link writes some paths into its output: that of `-rpath`, and that of a shared library with no
// soname. They are given to the real program filled out with slashes to a fixed length, so that a
// replay can put its own in their place.

#include "record/model/tool.hpp"

namespace kp::record {

/// Builds such a call, word by word.
class MarkedCallWriter {
 public:
  explicit MarkedCallWriter(Invocation& invocation) : invocation_(invocation) {}

  /// Takes an option that needs no closer look: an output, an obstacle, an operand or a plain flag.
  void add(const Option& option);
  void add_words(const std::vector<std::string>& words);

  /// Adds an input, and gives its mark. Without a `kind`, its extension is that.
  std::string mark_file(const std::string& name, const std::string& kind = "");

  /// Gives one of a linker's words with marks for the files and folders that it names.
  std::string mark_linker_word(const std::string& word);

  /// Reads standard input if that is an input, and settles whether the call can be recorded.
  void finish();

 private:
  std::string mark_folders(std::string_view list);

  Invocation& invocation_;
  std::string last_linker_word_;
};

/// Whether the option is the name of a file to work on, or "-".
bool is_operand(const Option& option);

/// Whether a file's name is a digest or the like, which may be another in the next run.
bool has_made_up_name(const fs::path& file);

/// The arguments for the real program.
std::vector<std::string> unmarked_arguments(const Call& call);

/// `Tool::hash_inputs`.
void hash_marked_inputs(const Call& call, const FindProduct& find_product, Hasher& hasher,
                        Identity& identity);

}  // namespace kp::record

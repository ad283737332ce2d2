#pragma once

// The one table of options. Flags for each back end, the command line, cache keys and the table
// in docs/options.md all derive from it.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernelpack/options.hpp"

namespace kp {

/// A step that takes options. Link-time optimisation honours more of them than a plain link.
enum class Stage { nvrtc, nvcc, nvvm, nvjitlink, nvjitlink_lto, driver, clang };

std::string_view name_of(Stage stage);

/// How an option is written for each stage; empty where the stage would ignore it.
/// `{}` stands for the value, and `{01}` for a boolean as a digit. "*" means that the option takes
/// effect by other means than a flag, and "-" that the stage has no need of it, so that
/// it is no cause for a warning.
struct Spellings {
  std::string_view nvrtc;
  std::string_view nvcc;
  std::string_view nvvm;
  std::string_view nvjitlink;
  std::string_view nvjitlink_lto;  ///< Only where it differs from `nvjitlink`.
  std::string_view driver;
  std::string_view clang;

  std::string_view of(Stage stage) const;
};

struct OptionRow {
  /// In the order of `OptionInfo::Type`.
  using Field =
      std::variant<bool Options::*, std::optional<bool> Options::*, std::optional<int> Options::*,
                   std::optional<std::string> Options::*, std::vector<std::string> Options::*>;

  std::string_view name;
  Field field;
  std::string_view flags;  ///< Separated by spaces; the first is the usual one.
  Spellings spellings;
  std::string_view help;
  std::string_view choices;  ///< The values allowed, separated by spaces. Empty allows any.

  OptionInfo::Type type() const { return static_cast<OptionInfo::Type>(field.index()); }
  /// The field's values as text: none if it is left alone, several for a list.
  std::vector<std::string> values(const Options& options) const;
};

std::span<const OptionRow> option_table();

/// Throws if a field has a value that is not allowed.
void validate(const Options& options);

/// The flags that give `stage` those of the options that it takes as flags.
std::vector<std::string> flags_for(Stage stage, const Options& options);

/// A warning for each option that is set but that none of `stages` honours.
std::vector<std::string> ignored_options(std::span<const Stage> stages, const Options& options);

}  // namespace kp

// The statements of inline PTX, parsed but not yet understood.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kp::cpu_compiler::ptx {

/// Text that cannot be lowered. The message follows "does not support".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Operand {
  enum class Kind {
    name,     ///< A register, an operand of the `asm` such as `$0`, a label, or the sink `_`.
    integer,  ///< `value`.
    real,     ///< `value` holds the bits of a double.
    single,   ///< `value` holds the bits of a float.
    vector,   ///< `{a, b}`: `parts`.
    pair,     ///< `a|p`: `parts`.
    address,  ///< `[a + 8]`: the sum of `parts`.
  };

  Kind kind = Kind::name;
  std::string name;
  std::string suffix;    ///< "x" in `%tid.x`, "b0" in `a.b0`.
  bool negated = false;  ///< `!p` or `-a`.
  std::uint64_t value = 0;
  std::vector<Operand> parts;
};

struct Statement {
  enum class Kind { instruction, label, registers, open_scope, close_scope };

  Kind kind = Kind::instruction;
  std::string name;                    ///< "ld" in `ld.global.u32`, or the label.
  std::vector<std::string> modifiers;  ///< "global" and "u32", or the registers' type.
  std::vector<Operand> operands;       ///< Or the registers that are declared.
  std::optional<Operand> guard;        ///< `@p`.

  bool has(std::string_view modifier) const;
  /// The first modifier that is among `choices`, or "".
  std::string_view first_of(std::initializer_list<std::string_view> choices) const;
  /// "ld.global.u32".
  std::string spelling() const;
};

/// Parses the text of an `asm` as LLVM holds it. Throws `Unsupported`.
std::vector<Statement> parse_statements(std::string_view text);

}  // namespace kp::cpu_compiler::ptx

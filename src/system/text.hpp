#pragma once

// Formatting, failing, and small operations on text.

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/error.hpp"

namespace kp {

/// fmt's formatter, compiled once so that users of the static libraries need no libfmt.
std::string format_arguments(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> format,
                      const Arguments&... arguments) {
  return format_arguments(format, fmt::make_format_args(arguments...));
}

/// Hundreds of places throw, so the code for that stands once.
[[noreturn, gnu::cold]] void throw_formatted(ErrorKind kind, fmt::string_view format,
                                             fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Arguments&...> format,
                       const Arguments&... arguments) {
  throw_formatted(kind, format, fmt::make_format_args(arguments...));
}

/// Runs a parser. Its complaint about malformed bytes, a bare clause such as "it is cut short",
/// becomes a sentence about `name`.
template <class Parse>
auto parsing(std::string_view name, Parse parse) {
  try {
    return parse();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt || std::string_view(error.what()).ends_with('.')) {
      throw;
    }
    fail(ErrorKind::corrupt, "{} is damaged: {}.", name, error.what());
  }
}

/// The whole of `text` as a number, if it is one that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// `text` with its control characters spelled out, as `\x1b`, so that a name from a file cannot
/// command a terminal. Those in `kept` stay.
std::string printable(std::string_view text, std::string_view kept = {});

/// "a", "a and b", "a, b and c". A long list is cut short with a count.
std::string enumerate(std::span<const std::string> items, std::string_view conjunction = "and");

/// "1 kernel", "2 kernels".
std::string counted(std::uint64_t count, std::string_view noun);

/// "512 B", "1.5 MiB".
std::string format_size(std::uint64_t bytes);

/// Reads "4096", "500M" or "5GiB"; the units are powers of 1,024.
std::optional<std::uint64_t> parse_size(std::string_view text);

/// A sentence for someone who asked for `wanted` in vain: the nearest of `names`, or else all.
std::string suggest(std::string_view wanted, std::vector<std::string> names);

/// The value of an environment variable, if it is set and not empty.
std::optional<std::string> environment(const char* name);

}  // namespace kp

#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include "system/text.hpp"

namespace kp {

std::string format_arguments(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

void throw_formatted(ErrorKind kind, fmt::string_view format, fmt::format_args arguments) {
  throw Error(kind, format_arguments(format, arguments));
}

}  // namespace kp

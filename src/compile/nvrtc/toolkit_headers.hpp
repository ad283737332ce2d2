#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kp {

/// Whether this is one of the toolkit's headers that define `int64_t`, its limits or `offsetof`. It
/// goes by the path's end, since a user's -I may well name one of the toolkit's folders.
bool may_define_integer_types(std::string_view path);

/// For NVRTC, the toolkit's headers make `int64_t` a `long long`; for nvcc it is the C library's, a
/// `long`. This gives a header's text with nvcc's types, line for line, if that is any different.
std::optional<std::string> with_nvccs_integer_types(std::string_view header);

}  // namespace kp

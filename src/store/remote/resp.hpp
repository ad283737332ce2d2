#pragma once

// The little of Redis's protocol that a store needs. Debian's hiredis has no TLS, so libcurl
// carries the bytes.
//
//     command = "*" count CRLF ("$" size CRLF bytes CRLF)*
//     reply   = ("+" | "-" | ":") text CRLF | "$-1" CRLF | "$" size CRLF bytes CRLF

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace kp::remote {

struct Reply {
  enum class Kind { value, nothing, error };

  Kind kind = Kind::nothing;
  std::string text;
};

std::string encode_command(std::initializer_list<std::string_view> words);

/// Gives nothing until all of the reply has come. Throws if `received` cannot be one.
std::optional<Reply> parse_reply(std::string_view received);

}  // namespace kp::remote

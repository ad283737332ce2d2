#include "core/digest.hpp"
#include "core/text.hpp"
#include "store/remote/server.hpp"

namespace kp::remote {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte =
        text.starts_with('%') && text.size() >= 3 ? from_hex(text.substr(1, 2)) : std::nullopt;
    decoded += byte.value_or(std::string(1, text.front()));
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

/// Takes the text from the first `mark` on off the end of `text`.
std::string take_from(std::string_view& text, char mark) {
  const std::string tail(text.substr(std::min(text.find(mark), text.size())));
  text.remove_suffix(tail.size());
  return tail;
}

}  // namespace

Address Address::parse(std::string_view url) {
  const std::size_t separator = url.find("://");
  if (separator == url.npos) {
    fail(ErrorKind::invalid_argument, "it is not a URL");
  }
  Address address{.scheme = std::string(url.substr(0, separator))};
  url.remove_prefix(separator + 3);
  // The last '@', so that a password with unescaped marks in it is still never shown.
  if (const std::size_t at = url.rfind('@'); at != url.npos) {
    std::string_view user = url.substr(0, at);
    const std::string password = take_from(user, ':');
    address.user = percent_decoded(user);
    address.password = percent_decoded(std::string_view(password).substr(password.empty() ? 0 : 1));
    url.remove_prefix(at + 1);
  }
  address.query = take_from(url, '?');
  address.path = take_from(url, '/');
  address.path.erase(address.path.find_last_not_of('/') + 1);
  address.host = url;
  return address;
}

}  // namespace kp::remote

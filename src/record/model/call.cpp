#include "record/model/call.hpp"

#include "record/model/tool.hpp"
#include "system/digest.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

std::string_view without_final_nuls(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

bool is_text(std::string_view bytes) {
  return without_final_nuls(bytes).find('\0') == std::string_view::npos;
}

}  // namespace

std::string_view name_of(Step step) {
  constexpr std::array<std::string_view, 4> names = {"compile", "verify", "create", "add"};
  return step <= Step::add ? names[static_cast<std::size_t>(step)] : "unknown";
}

const Tool& Call::tool() const {
  return *compiler->tool;
}

void Call::add_input(std::string kind, std::string input_name, std::string content) {
  std::string digest = tool().digest_input(content);
  inputs.push_back({std::move(kind), std::move(input_name), std::move(content), std::move(digest)});
}

std::string_view Reply::output(const char* label) const {
  const auto found = outputs.find(label);
  return found == outputs.end() ? std::string_view() : found->second;
}

std::string with_unix_line_endings(std::string_view text) {
  return replace_all(text, "\r\n", "\n");
}

std::string content_digest(std::string_view content) {
  const bool convert = contains(content, "\r\n") && is_text(content);
  return Digest::of(convert ? with_unix_line_endings(content) : content).hex();
}

std::string code_digest(std::string_view code) {
  return content_digest(is_text(code) ? trim(without_final_nuls(code)) : code);
}

bool is_placeholder(std::string_view content) {
  return content.starts_with(placeholder_start);
}

}  // namespace kp::record

#include "compile/name_expressions.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = 0; !word.empty() && (at = text.find(word, at)) != text.npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end]))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool mentions(const Source& source, const std::string& word) {
  if (source.type != CodeType::cuda) {
    return false;
  }
  const auto header_mentions = [&](std::string_view line) {
    const auto quoted = split(line, '"');
    if (quoted.size() < 3 || !contains(quoted[0], "include") || source.folder.empty()) {
      return false;
    }
    const auto text = read_file_if_present(source.folder / quoted[1], limits::source_bytes);
    return text && has_word(*text, word);
  };
  return has_word(source.code, word) ||
         std::ranges::any_of(split(source.code, '\n'), header_mentions);
}

std::vector<std::string> expressions_for(std::size_t index, std::span<const Source> sources,
                                         std::vector<std::string> expressions) {
  std::erase_if(expressions, [&](const std::string& expression) {
    const auto mentions_it = [name = base_name(expression)](const Source& source) {
      return mentions(source, name);
    };
    return sources.size() > 1 && !mentions_it(sources[index]) &&
           std::ranges::any_of(sources, mentions_it);
  });
  return expressions;
}

}  // namespace kp

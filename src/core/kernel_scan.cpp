#include "core/kernel_scan.hpp"

#include <algorithm>
#include <span>

#include "core/text.hpp"

namespace kp {
namespace {

using Tokens = std::span<const std::string_view>;

/// The length of a line, continued by backslashes.
std::size_t logical_line_length(std::string_view text) {
  std::size_t end = text.find('\n');
  while (end != text.npos && trim(text.substr(0, end)).ends_with('\\') && end + 1 < text.size() &&
         text[end - 1] != '\n') {
    end = text.find('\n', end + 1);
  }
  return std::min(end, text.size());
}

std::size_t literal_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front() && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end + 1;
}

/// Words, literals and single marks, without comments and directives.
std::vector<std::string_view> tokenize(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    std::size_t length = 1;
    bool keep = false;
    if (text.starts_with("//") || text.starts_with('#')) {
      length = logical_line_length(text);
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text.starts_with('"') || text.starts_with('\'')) {
      length = literal_length(text);
      keep = true;
    } else if (static_cast<unsigned char>(text.front()) > ' ') {
      const bool number = text.front() >= '0' && text.front() <= '9';
      while (is_word_character(text.front()) && length < text.size() &&
             (is_word_character(text[length]) || (number && text[length] == '\''))) {
        ++length;
      }
      keep = true;
    }
    if (keep) {
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

bool is_identifier(std::string_view token) {
  return is_word_character(token.front()) && (token.front() < '0' || token.front() > '9');
}

template <std::size_t Size>
bool is_among(std::string_view token, const std::string_view (&words)[Size]) {
  return std::ranges::find(words, token) != std::end(words);
}

int depth_change(std::string_view token) {
  return token == "(" || token == "<" ? 1 : token == ")" || token == ">" ? -1 : 0;
}

std::string parameter_name(Tokens declaration) {
  static constexpr std::string_view qualifiers[] = {
      "const",    "volatile",     "struct",     "enum",
      "typename", "__restrict__", "__restrict", "__grid_constant__"};
  static constexpr std::string_view types[] = {"int",    "char",     "short", "long", "float",
                                               "double", "unsigned", "bool",  "void"};
  std::vector<std::string_view> tokens;
  for (const std::string_view token : declaration) {
    if (token == "=" || token == "[") {
      break;
    }
    if (!is_among(token, qualifiers)) {
      tokens.push_back(token);
    }
  }
  const bool named = tokens.size() >= 2 && is_identifier(tokens.back()) &&
                     !is_among(tokens.back(), types) && tokens[tokens.size() - 2] != ":";
  return named ? std::string(tokens.back()) : "";
}

/// `list` is what stands between the parentheses.
std::vector<std::string> parameter_names(Tokens list) {
  std::vector<std::string> names;
  if (list.empty() || (list.size() == 1 && list.front() == "void")) {
    return names;
  }
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (list[i] == "," && depth == 0)) {
      names.push_back(parameter_name(list.subspan(start, i - start)));
      start = i + 1;
    } else {
      depth += depth_change(list[i]);
    }
  }
  return names;
}

/// Reads the name and parameters of a declaration: the last call-like group that is no attribute.
bool read_declarator(Tokens declaration, ScannedKernel& kernel) {
  std::size_t open = 0;
  int depth = 0;
  for (std::size_t i = 1; i < declaration.size(); ++i) {
    if (declaration[i] == "(" && depth++ == 0) {
      open = i;
    }
    if (declaration[i] != ")" || --depth != 0) {
      continue;
    }
    const std::string_view name = declaration[open - 1];
    if (is_identifier(name) && !(name.starts_with("__") && name.ends_with("__")) &&
        name != "noexcept") {
      kernel.name = name;
      kernel.parameter_names = parameter_names(declaration.subspan(open + 1, i - open - 1));
    }
  }
  return !kernel.name.empty();
}

bool has_token(Tokens tokens, std::string_view token) {
  return std::ranges::find(tokens, token) != tokens.end();
}

/// What encloses the text within a pair of braces.
struct Enclosure {
  std::string scope;
  bool c_linkage = false;
};

Enclosure enclosure_after(Tokens head, Enclosure outer) {
  constexpr std::size_t longest_scope = 1024;
  const auto keyword = std::ranges::find(head, "namespace");
  if (keyword != head.end() && outer.scope.size() < longest_scope) {
    std::for_each(keyword + 1, head.end(), [&](std::string_view token) { outer.scope += token; });
    outer.scope += "::";
  }
  outer.c_linkage |= has_token(head, "\"C\"");
  return outer;
}

}  // namespace

std::vector<ScannedKernel> scan_kernels(std::string_view source) {
  std::vector<ScannedKernel> kernels;
  if (!contains(source, "__global__")) {
    return kernels;
  }
  constexpr std::size_t deepest = 1024;
  const std::vector<std::string_view> tokens = tokenize(source);
  std::vector<Enclosure> enclosures(1);
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size() && enclosures.size() < deepest; ++i) {
    const std::string_view token = tokens[i];
    if (token != "{" && token != "}" && token != ";") {
      continue;
    }
    const Tokens head = Tokens(tokens).subspan(start, i - start);
    start = i + 1;
    ScannedKernel kernel;
    if (has_token(head, "__global__") && read_declarator(head, kernel)) {
      kernel.scope = enclosures.back().scope;
      kernel.is_template = has_token(head, "template");
      kernel.has_c_linkage = enclosure_after(head, enclosures.back()).c_linkage;
      kernel.has_body = token == "{";
      kernels.push_back(std::move(kernel));
    }
    if (token == "{") {
      enclosures.push_back(enclosure_after(head, enclosures.back()));
    } else if (token == "}" && enclosures.size() > 1) {
      enclosures.pop_back();
    }
  }
  return kernels;
}

}  // namespace kp

#include "runtime/cpu/device_printf.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace kp::cpu {
namespace {

class PackedArguments {
 public:
  explicit PackedArguments(const std::byte* bytes) : bytes_(bytes) {}

  template <typename T>
  T next() {
    T value = {};
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    if (bytes_ != nullptr) {
      std::memcpy(static_cast<void*>(&value), bytes_ + offset_, sizeof(T));
    }
    offset_ += sizeof(T);
    ++count_;
    return value;
  }

  [[nodiscard]] std::int32_t count() const { return count_; }

 private:
  const std::byte* bytes_;
  std::size_t offset_ = 0;
  std::int32_t count_ = 0;
};

template <typename T>
std::string format_one(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

/// `modifiers` is everything between the percent sign and the conversion letter.
std::string convert(std::string_view modifiers, char conversion, PackedArguments& arguments) {
  const auto is_one_of = [](char letter, std::string_view set) {
    return set.find(letter) != std::string_view::npos;
  };
  if (!is_one_of(conversion,
                 "diouxXcsp"
                 "aAeEfFgG")) {
    return conversion == '%' ? "%" : "%" + std::string(modifiers) + conversion;
  }

  std::string specification = "%";
  std::string length;
  for (const char modifier : modifiers) {
    if (is_one_of(modifier, "hlLjzt")) {
      length += modifier;
    } else if (modifier != '*') {
      specification += modifier;
    } else if (const int number = arguments.next<int>();
               number < 0 && specification.back() == '.') {
      specification.pop_back();
    } else {
      specification += std::to_string(number);
    }
  }

  if (is_one_of(conversion, "sp")) {
    return format_one(specification + conversion, arguments.next<const char*>());
  }
  if (is_one_of(conversion, "aAeEfFgG")) {
    return format_one(specification + conversion, arguments.next<double>());
  }
  if (conversion == 'c') {
    return format_one(specification + conversion, arguments.next<int>());
  }
  if (length.empty() || length == "h" || length == "hh") {
    return format_one(specification + length + conversion, arguments.next<int>());
  }
  return format_one(specification + "ll" + conversion, arguments.next<long long>());
}

}  // namespace

Formatted format_device_printf(const char* format, const std::byte* arguments) {
  if (format == nullptr) {
    return {"", -1};
  }
  PackedArguments packed(arguments);
  std::string text;
  std::string_view rest = format;
  while (true) {
    const std::size_t percent = rest.find('%');
    const std::size_t letter = percent == std::string_view::npos
                                   ? percent
                                   : rest.find_first_not_of("-+ #0123456789.*hlLjzt", percent + 1);
    if (letter == std::string_view::npos) {
      return {text.append(rest), packed.count()};
    }
    text += rest.substr(0, percent);
    text += convert(rest.substr(percent + 1, letter - percent - 1), rest[letter], packed);
    rest.remove_prefix(letter + 1);
  }
}

}  // namespace kp::cpu

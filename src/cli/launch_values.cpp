#include "cli/launch_values.hpp"

#include "cli/command.hpp"
#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "runtime/conversion.hpp"
#include "system/log.hpp"

namespace kp::cli {
namespace {

/// Reads a decimal or hexadecimal integer of up to 128 bits.
std::optional<Argument> parse_integer(std::string_view word) {
  const bool has_minus = word.starts_with('-');
  word.remove_prefix(has_minus ? 1 : 0);
  const int base = word.starts_with("0x") ? 16 : 10;
  word.remove_prefix(base == 16 ? 2 : 0);

  __uint128_t magnitude = 0;
  for (const char& character : word) {
    unsigned digit = 0;
    if (std::from_chars(&character, &character + 1, digit, base).ec != std::errc() ||
        __builtin_mul_overflow(magnitude, base, &magnitude) ||
        __builtin_add_overflow(magnitude, digit, &magnitude)) {
      return std::nullopt;
    }
  }
  const bool negative = has_minus && magnitude != 0;
  if (word.empty() || (negative && magnitude > __uint128_t{1} << 127)) {
    return std::nullopt;
  }

  const __uint128_t bits = negative ? -magnitude : magnitude;
  const auto low = static_cast<std::uint64_t>(bits);
  if (magnitude > (negative ? std::uint64_t{1} << 63 : UINT64_MAX)) {
    return Argument::wide_integer({low, static_cast<std::uint64_t>(bits >> 64), negative});
  }
  return negative ? Argument::integer(static_cast<std::int64_t>(low))
                  : Argument::unsigned_integer(low);
}

/// Reads "3", "-2.5", "0xff", "inf" or "true".
Argument parse_any_number(std::string_view word) {
  if (word == "true" || word == "false") {
    return Argument::integer(word == "true" ? 1 : 0);
  }
  const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  if (const auto integer = parse_integer(digits)) {
    return *integer;
  }
  const auto real = parse_number<double>(digits);
  if (!real) {
    fail_usage(
        "'{}' is not a number, in:FILE, inout:FILE, out:FILE:TYPE:SHAPE, [a,b], {{name=a}} or "
        "none.",
        word);
  }
  return Argument::real(*real);
}

Value typed_number(const Argument& number, ScalarType type, std::string_view word) {
  std::byte bytes[16];
  if (convert_argument(number, number_of_type(type), Device::cpu(), bytes) != Misfit::none) {
    fail(ErrorKind::invalid_argument, "'{}' does not fit the type {}.", word, name_of(type));
  }
  return Argument::bytes({.data = bytes, .size = size_of(type), .type = type});
}

Value number_value(std::string_view word, const Parameter* wanted) {
  const std::size_t colon = word.find(':');
  if (const auto type = find_scalar_type(word.substr(0, colon)); type && colon != word.npos) {
    return typed_number(parse_any_number(word.substr(colon + 1)), *type, word);
  }
  const Argument number = parse_any_number(word);
  if (wanted == nullptr || wanted->kind != Parameter::Kind::unknown) {
    return number;
  }

  const bool is_real = number.kind() == Argument::Kind::real;
  const auto guess =
      find_scalar_type(formatted("{}{}", is_real ? "float" : "int", 8 * wanted->size));
  if (!guess) {
    return number;
  }
  warn(
      "The code does not record this parameter's type, so {} goes as {}. To choose, write "
      "TYPE:{}.",
      word, name_of(*guess), word);
  return typed_number(number, *guess, word);
}

/// An array is on the device, unless it is the contents of something that is passed by value.
Value array_value(const std::string& word, const Parameter* wanted, LaunchOperands& operands) {
  const ArrayOperand& array = operands.add_array(word);
  const bool by_value = wanted != nullptr && (wanted->kind == Parameter::Kind::aggregate ||
                                              wanted->kind == Parameter::Kind::array);
  if (by_value && array.output) {
    fail_usage("'{}' is given for {}, which the kernel gets a copy of, so it cannot be an output.",
               word, type_text(*wanted));
  }

  const Argument::Pointer first{.address = by_value ? array.host.data.data() : array.memory.data(),
                                .element_type = array.host.type,
                                .element_size = size_of(array.host.type),
                                .device = by_value ? Device::cpu() : array.memory.device(),
                                .size = array.memory.size()};
  if (wanted != nullptr && !by_value) {
    return Argument::pointer(first);  // A pointer has no shape, so the file's may be any.
  }
  return StridedView::make(
      first, std::vector<std::int64_t>(array.host.shape.begin(), array.host.shape.end()));
}

/// Each function takes the type that its value is `wanted` for, or null if that is not known.
class ValueParser {
 public:
  ValueParser(const std::string& word, LaunchOperands& operands)
      : word_(word), rest_(word), operands_(operands) {}

  Value parse(const Parameter* wanted) {
    Value::List items;
    items.push_back(parse_value(wanted, 0));
    if (take(',')) {
      std::ranges::move(parse_items(nullptr, 0), std::back_inserter(items));
    }
    if (!rest_.empty()) {
      refuse("its end");
    }
    return items.size() == 1 ? std::move(items.front()) : Value::list(std::move(items));
  }

 private:
  Value::List parse_items(const Parameter* wanted, int depth) {
    Value::List items;
    do {
      items.push_back(parse_value(part_of(wanted, "", items.size()), depth));
    } while (take(','));
    return items;
  }

  Value::Fields parse_fields(const Parameter* wanted, int depth) {
    Value::Fields fields;
    if (trim(rest_).starts_with('}')) {
      return fields;
    }
    do {
      const std::string name = take_token();
      expect('=');
      fields.push_back({name, parse_value(part_of(wanted, name, fields.size()), depth)});
    } while (take(','));
    return fields;
  }

  Value parse_value(const Parameter* wanted, int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) {
      fail_usage("An argument nests more than {} deep.", deepest);
    }
    if (take('[')) {
      Value list = Value::list(parse_items(wanted, depth + 1));
      expect(']');
      return list;
    }
    if (take('{')) {
      Value fields = Value::fields(parse_fields(wanted, depth + 1));
      expect('}');
      return fields;
    }
    const std::string token = take_token();
    if (LaunchOperands::is_array(token)) {
      return array_value(token, wanted, operands_);
    }
    return token == "none" ? Value() : number_value(token, wanted);
  }

  std::string take_token() {
    const std::string_view token = rest_.substr(0, rest_.find_first_of(",]}="));
    rest_.remove_prefix(token.size());
    return std::string(trim(token));
  }

  bool take(char mark) {
    rest_ = trim(rest_);
    const bool found = rest_.starts_with(mark);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void expect(char mark) {
    if (!take(mark)) {
      refuse(formatted("'{}'", mark));
    }
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail_usage("The argument '{}' should have {} after {}.", word_, expected,
               counted(word_.size() - rest_.size(), "character"));
  }

  const std::string& word_;
  std::string_view rest_;
  LaunchOperands& operands_;
};

}  // namespace

std::vector<Value> parse_values(std::span<const std::string> words, LaunchOperands& operands,
                                std::span<const Parameter> parameters) {
  std::vector<Value> values;
  values.reserve(words.size());
  for (const std::string& word : words) {
    const Parameter* wanted = parameters.empty() ? nullptr : &parameters[values.size()];
    // On its own, a file's name may have any characters.
    values.push_back(LaunchOperands::is_array(word) ? array_value(word, wanted, operands)
                                                    : ValueParser(word, operands).parse(wanted));
  }
  return values;
}

Dim3 parse_extent(const Arguments& arguments, std::string_view flag) {
  const std::string text = arguments.required(flag);
  const auto parts = split(text, ',');
  std::int64_t sizes[] = {1, 1, 1};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto size = parse_number<std::int64_t>(trim(parts[i]));
    if (!size || i >= std::size(sizes)) {
      fail_usage("{} takes X[,Y[,Z]], not '{}'.", flag, text);
    }
    sizes[i] = *size;
  }
  return {sizes[0], sizes[1], sizes[2]};
}

Argument argument_for(const Value& value, const Parameter& parameter) {
  const auto* number = std::get_if<Argument>(&value.content());
  if (number != nullptr && parameter.kind != Parameter::Kind::aggregate) {
    return *number;
  }
  const auto* array = std::get_if<StridedView>(&value.content());
  if (array != nullptr && parameter.kind == Parameter::Kind::pointer) {
    return Argument::pointer(array->first);
  }
  return Argument::value(value);
}

}  // namespace kp::cli

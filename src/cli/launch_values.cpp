#include "cli/launch_values.hpp"

#include "cli/command.hpp"

namespace kp::cli {
namespace {

Value array_value(const std::string& word, LaunchOperands& operands) {
  const ArrayOperand& array = operands.add_array(word);
  const std::vector<std::int64_t> shape(array.host.shape.begin(), array.host.shape.end());
  return StridedView::make({.address = array.memory.data(),
                            .element_type = array.host.type,
                            .element_size = size_of(array.host.type),
                            .device = array.memory.device()},
                           shape);
}

class ValueParser {
 public:
  ValueParser(const std::string& word, LaunchOperands& operands)
      : word_(word), rest_(word), operands_(operands) {}

  Value parse() {
    Value::List items = parse_items(0);
    if (!rest_.empty()) {
      refuse("its end");
    }
    return items.size() == 1 ? std::move(items.front()) : Value::list(std::move(items));
  }

 private:
  Value::List parse_items(int depth) {
    Value::List items;
    do {
      items.push_back(parse_value(depth));
    } while (take(','));
    return items;
  }

  Value::Fields parse_fields(int depth) {
    Value::Fields fields;
    do {
      const std::string name = take_token();
      expect('=');
      fields.push_back({name, parse_value(depth)});
    } while (take(','));
    return fields;
  }

  Value parse_value(int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) {
      fail_usage("An argument nests more than {} deep.", deepest);
    }
    if (take('[')) {
      Value list = Value::list(parse_items(depth + 1));
      expect(']');
      return list;
    }
    if (take('{')) {
      Value fields = Value::fields(parse_fields(depth + 1));
      expect('}');
      return fields;
    }
    const std::string token = take_token();
    if (LaunchOperands::is_array(token)) {
      return array_value(token, operands_);
    }
    if (const auto number = parse_number_operand(token)) {
      return *number;
    }
    if (token != "none") {
      fail_usage("'{}' is not a number, an array such as in:x.npy, [a,b], {{name=a}} or none.",
                 token);
    }
    return {};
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

std::vector<Value> parse_values(std::span<const std::string> words, LaunchOperands& operands) {
  std::vector<Value> values;
  values.reserve(words.size());
  for (const std::string& word : words) {
    // On its own, a file's name may have any characters.
    values.push_back(LaunchOperands::is_array(word) ? array_value(word, operands)
                                                    : ValueParser(word, operands).parse());
  }
  return values;
}

}  // namespace kp::cli

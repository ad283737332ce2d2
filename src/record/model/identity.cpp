#include "record/model/identity.hpp"

#include <algorithm>
#include <cctype>

#include "core/names.hpp"
#include "record/model/tool.hpp"
#include "system/processor/processor.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

constexpr const processor::Family& unmarked_family = processor::families[0];
static_assert(unmarked_family.name == std::string_view("x86_64"));

/// The last part of the call's name, or nothing if that looks made up for the occasion.
std::string lasting_name(const Call& call) {
  const std::string name = fs::path(call.name).filename();
  const auto is_hex = [](unsigned char c, bool) { return std::isxdigit(c) != 0; };
  const bool has_digest = std::search_n(name.begin(), name.end(), 16, true, is_hex) != name.end();
  return has_digest || name.starts_with("tmp") ? "" : name;
}

/// The name that follows the first `marker` in `text` and has a parameter list.
std::string_view name_after(std::string_view text, std::string_view marker) {
  for (std::size_t at = text.find(marker); at != std::string_view::npos;) {
    at = text.find('(', at + 1);
    const std::string_view head = trim(text.substr(0, at));
    const auto start = std::find_if_not(head.rbegin(), head.rend(), is_word_character).base();
    const std::string_view name(start, head.end());
    if (at != std::string_view::npos && !name.empty() && !name.starts_with("__")) {
      return name;
    }
  }
  return {};
}

/// "step" for Numba's `_ZN8__main__4stepB2v1...`.
std::string python_function_name(std::string_view symbol) {
  std::string_view name;
  symbol.remove_prefix(std::min(symbol.find_first_of("0123456789"), symbol.size()));
  while (true) {
    const std::size_t digits = std::min(symbol.find_first_not_of("0123456789"), symbol.size());
    const auto length = parse_number<std::size_t>(symbol.substr(0, digits));
    if (!length || *length > symbol.size() - digits) {
      return std::string(name);
    }
    name = symbol.substr(digits, *length);
    symbol.remove_prefix(digits + *length);
  }
}

std::string label_for(const Call& call, const Identity& identity) {
  std::string kernel;
  if (!identity.symbols.empty() && !call.tool().is_program()) {
    kernel = python_function_name(identity.symbols.front());
  } else if (!call.inputs.empty()) {
    kernel = name_after(call.inputs.front().content, call.tool().kernel_marker);
    kernel = kernel.starts_with("_Z") ? base_name(kernel) : kernel;
  }

  const std::string name = lasting_name(call);
  if (!name.empty() && !kernel.empty()) {
    return formatted("{} ({})", name, kernel);
  }
  if (call.inputs.empty()) {
    return join(identity.options, " ");
  }
  return name.empty() && kernel.empty() ? "(unnamed)" : name + kernel;
}

}  // namespace

void hash_source(const Call& call, const Input& input, Hasher& hasher) {
  hasher.add(input.kind).add(input.kind == input_kind::header ? input.name : "");
  hasher.add(input.digest).add(contains(input.content, "__FILE__") ? lasting_name(call) : "");
}

void hash_sources(const Call& call, const FindProduct& /*find_product*/, Hasher& hasher,
                  Identity& /*identity*/) {
  for (const Input& input : call.inputs) {
    hash_source(call, input, hasher);
  }
}

std::string processor_mark() {
  return &processor::own == &unmarked_family ? "" : processor::own.name;
}

std::string describe_other_processor(const std::string& mark) {
  return formatted("on {}, and this processor is {}", mark.empty() ? unmarked_family.name : mark,
                   processor::own.name);
}

Identity identify(const Call& call, const FindProduct& find_product) {
  const std::vector<Option> options = options_of(call);
  Identity identity{.target = target_of(options),
                    .options = keyed_options(options),
                    .expressions = call.expressions};

  Hasher inputs;
  call.tool().hash_inputs(call, find_product, inputs, identity);
  identity.inputs_digest = inputs.finish().hex();
  for (const Input& input : call.inputs) {
    identity.input_bytes += input.kind == input_kind::lazy_module ? 0 : input.content.size();
  }

  Hasher key;
  key.add("recording 1").add(call.compiler->file_name).add(static_cast<int>(call.step));
  key.add(identity.inputs_digest).add(identity.target.has_value());
  for (const auto* list : {&identity.options, &identity.expressions}) {
    key.add(list->size());
    for (const std::string& item : *list) {
      key.add(item);
    }
  }
  if (call.tool().is_of_host || call.tool().makes_host_code(call)) {
    identity.processor = processor_mark();
  }
  if (!identity.processor.empty()) {
    key.add(identity.processor);
  }
  identity.key = key.finish().hex();
  identity.label = label_for(call, identity);
  return identity;
}

}  // namespace kp::record

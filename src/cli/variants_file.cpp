#include "cli/variants_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "system/text.hpp"

namespace kp::cli {
namespace {

using FileJson = nlohmann::ordered_json;

constexpr std::uint64_t variants_file_bytes = limits::mebibyte;
/// Kernels, a list, a variant, its defines and a value.
constexpr int deepest_in_variants = 4;

[[noreturn]] void fail_expected(std::string_view wanted, const FileJson& found) {
  constexpr std::size_t longest_quote = 60;
  fail(ErrorKind::invalid_argument, "expected {}, but found {}", wanted,
       found.dump(-1, ' ', true).substr(0, longest_quote));
}

/// Says where in the file a fault is.
template <class Read>
auto within(std::string_view place, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", printable(place), error.what());
  }
}

/// The parser would keep only the last of two equal keys, and would nest without end.
FileJson parse_strictly(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, FileJson::parse_event_t event, const FileJson& parsed) {
    if (depth > deepest_in_variants) {
      fail(ErrorKind::invalid_argument, "it nests too deep");
    }
    if (event == FileJson::parse_event_t::object_start) {
      keys.emplace_back();
    } else if (event == FileJson::parse_event_t::object_end) {
      keys.pop_back();
    } else if (event == FileJson::parse_event_t::key &&
               !keys.back().insert(parsed.get<std::string>()).second) {
      fail(ErrorKind::invalid_argument, "{} is given twice", parsed.dump());
    }
    return true;
  };

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail(ErrorKind::invalid_argument, "it is UTF-16. Save it as UTF-8");
  }
  try {
    return FileJson::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const FileJson::exception& error) {
    const std::string_view message = error.what();
    fail(ErrorKind::invalid_argument, "{}", printable(message.substr(message.find("] ") + 2)));
  }
}

FileJson as_array(const FileJson& value) {
  return value.is_array() ? value : FileJson::array({value});
}

std::string read_text(const FileJson& value) {
  if (!value.is_string()) {
    fail_expected("text", value);
  }
  return value.get<std::string>();
}

/// A macro's value or a template argument.
std::string read_code(const FileJson& value) {
  return value.is_number() || value.is_boolean() ? value.dump() : read_text(value);
}

std::int64_t read_count(const FileJson& value) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > whole_axis) {
    fail_expected("a whole number", value);
  }
  return value.get<std::int64_t>();
}

/// Extents that are left out are `rest`. If it `is_open`, null stands for `whole_axis`.
Dim3 read_shape(const FileJson& value, bool is_open = false, std::int64_t rest = 1) {
  const FileJson extents = as_array(value);
  if (extents.empty() || extents.size() > 3) {
    fail_expected("1 to 3 extents", value);
  }
  const auto extent = [&](std::size_t axis) {
    if (axis >= extents.size()) {
      return rest;
    }
    return is_open && extents[axis].is_null() ? whole_axis : read_count(extents[axis]);
  };
  return {extent(0), extent(1), extent(2)};
}

std::vector<std::string> read_defines(const FileJson& value) {
  std::vector<std::string> defines;
  if (!value.is_object()) {
    std::ranges::transform(as_array(value), std::back_inserter(defines), read_text);
    return defines;
  }
  for (const auto& [macro, body] : value.items()) {
    defines.push_back(body.is_null() ? macro : macro + "=" + read_code(body));
  }
  return defines;
}

using ReadField = void (*)(Variant&, const FileJson&);

const std::map<std::string, ReadField>& variant_fields() {
  static const std::map<std::string, ReadField> fields = {
      {"name", [](Variant& to, const FileJson& from) { to.name = read_text(from); }},
      {"kernel", [](Variant& to, const FileJson& from) { to.kernel = read_text(from); }},
      {"defines", [](Variant& to, const FileJson& from) { to.defines = read_defines(from); }},
      {"template_arguments",
       [](Variant& to, const FileJson& from) {
         std::ranges::transform(as_array(from), std::back_inserter(to.template_arguments),
                                read_code);
       }},
      {"block", [](Variant& to, const FileJson& from) { to.block = read_shape(from); }},
      {"tile", [](Variant& to, const FileJson& from) { to.tile = read_shape(from, true); }},
      {"shared_bytes",
       [](Variant& to, const FileJson& from) { to.shared_bytes = read_count(from); }},
      {"cluster", [](Variant& to, const FileJson& from) { to.cluster = read_shape(from); }},
      {"size_multiple",
       [](Variant& to, const FileJson& from) { to.size_multiple = read_shape(from); }},
      {"max_size",
       [](Variant& to, const FileJson& from) { to.max_size = read_shape(from, true, whole_axis); }},
  };
  return fields;
}

Variant read_variant_object(const FileJson& object) {
  const auto has = [&](const char* key) { return object.contains(key) && !object[key].is_null(); };
  if (!has("name") || !has("block")) {
    fail_expected("an object with a name and a block", object);
  }

  Variant variant;
  for (const auto& item : object.items()) {
    const auto field = variant_fields().find(item.key());
    if (field == variant_fields().end()) {
      const auto names = std::views::keys(variant_fields());
      fail(ErrorKind::invalid_argument, "'{}' is not one of {}", printable(item.key()),
           join(std::vector(names.begin(), names.end()), ", "));
    }
    if (!item.value().is_null()) {
      within(item.key(), [&] { field->second(variant, item.value()); });
    }
  }
  return variant;
}

VariantLists read_lists(const FileJson& root) {
  if (!root.is_object()) {
    fail_expected("an object with a list of variants for each kernel", root);
  }
  VariantLists lists;
  for (const auto& [kernel, variants] : root.items()) {
    std::vector<Variant>& list = lists[kernel];
    for (const FileJson& variant : as_array(variants)) {
      list.push_back(within(formatted("variant {} of {}", list.size() + 1, kernel),
                            [&] { return read_variant_object(variant); }));
    }
  }
  return lists;
}

}  // namespace

VariantLists read_variants_file(const fs::path& file) {
  const std::string text = read_file(file, variants_file_bytes);
  try {
    return read_lists(parse_strictly(text));
  } catch (const Error& error) {
    fail(error.kind(), "In {}: {}.", file.string(), error.what());
  }
}

}  // namespace kp::cli

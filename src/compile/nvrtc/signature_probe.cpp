#include "compile/nvrtc/signature_probe.hpp"

#include "core/names.hpp"
#include "core/parameter_types.hpp"
#include "core/text.hpp"

namespace kp {
namespace {

// Every name is reserved, so that no macro of the user's can touch it. The two blank lines end a
// source whose last line is continued or has no newline.
constexpr std::string_view probe_templates = R"(

#line 1 "__kp_probes"
template <class __kp_T, class = void> struct __kp_layout { enum { __kp_size, __kp_align = 0 }; };
template <class __kp_T> struct __kp_layout<__kp_T, decltype(void(sizeof(__kp_T)))> {
  enum { __kp_size = sizeof(__kp_T), __kp_align = alignof(__kp_T) };
};
template <class __kp_T> struct __kp_element { enum { __kp_size, __kp_align = 0 }; };
template <class __kp_T> struct __kp_element<__kp_T*> : __kp_layout<__kp_T> {};
template <> struct __kp_element<void*> : __kp_element<void> {};
template <> struct __kp_element<const void*> : __kp_element<void> {};
template <class, int, int, int, int, int> struct __kp_parameter;
template <class...> struct __kp_list;
template <class> struct __kp_describe { typedef void __kp_type; };
template <class __kp_T> struct __kp_describe<__kp_T*> : __kp_describe<__kp_T> {};
template <class... __kp_T> struct __kp_describe<void(__kp_T...)> {
  typedef __kp_list<__kp_parameter<__kp_T, sizeof(__kp_T), alignof(__kp_T), __is_enum(__kp_T),
      __kp_element<__kp_T>::__kp_size, __kp_element<__kp_T>::__kp_align>...> __kp_type;
};
)";

/// The arguments of `name<...>`.
std::vector<std::string> template_arguments(std::string_view name) {
  const std::size_t open = name.find('<');
  if (open == name.npos || !name.ends_with('>')) {
    return {};
  }
  return split_arguments(name.substr(open + 1, name.size() - open - 2));
}

}  // namespace

std::string probe_declarations(ProbeForm form, const std::vector<std::string>& guesses) {
  std::string text(probe_templates);
  text += form == ProbeForm::kernel ? "template <class> __global__ void __kp_signature();\n"
                                    : "template <class> __device__ char __kp_signature;\n";
  if (!guesses.empty()) {
    // `::name` looks through a using-directive only if nothing of that name is declared directly.
    text += formatted("namespace __kp_absent {{ enum {{ {} }}; }}\nusing namespace __kp_absent;\n",
                      join(guesses, ", "));
  }
  return text;
}

std::string probe_expression(const std::string& subject) {
  return formatted("&__kp_signature<__kp_describe<decltype({})>::__kp_type>", subject);
}

std::optional<std::vector<Parameter>> read_probe(const std::string& lowered_name) {
  const std::vector<std::string> outer = template_arguments(demangle(lowered_name).name);
  if (outer.size() != 1 || !outer.front().starts_with("__kp_list")) {
    return std::nullopt;
  }
  std::vector<Parameter> parameters;
  for (const std::string& described : template_arguments(outer.front())) {
    const std::vector<std::string> facts = template_arguments(described);
    if (facts.size() != 6) {
      return std::nullopt;
    }
    const auto number = [&](int i) { return parse_number<std::uint32_t>(facts[i]).value_or(0); };
    parameters.push_back(describe_parameter(
        facts[0], {.kind = number(3) != 0 ? Parameter::Kind::integer : Parameter::Kind::unknown,
                   .size = number(1),
                   .alignment = number(2),
                   .element_size = number(4),
                   .element_alignment = number(5)}));
  }
  return parameters;
}

bool blames_probes(std::string_view log) {
  return contains(log, "__kp_");
}

}  // namespace kp

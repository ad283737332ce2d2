#include "compile/step.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace kp {

void Trail::note(std::string_view messages) {
  if (!trim(messages).empty()) {
    log += formatted("{}\n", trim(messages));
  }
}

std::string take_assembler_report(std::string_view log, Image& image, bool keep_report) {
  constexpr std::string_view heading = "Function properties for ";
  constexpr std::string_view spills = " bytes spill stores";
  std::string rest;
  std::string_view function;
  for (const std::string_view line : split(log, '\n')) {
    if (const std::size_t at = line.find(heading); at != line.npos) {
      function = trim(line.substr(at + heading.size()));
    }
    const std::size_t figure_end = line.find(spills);
    if (figure_end != line.npos) {
      const std::string_view before = line.substr(0, figure_end);
      const auto kernel = std::ranges::find(image.kernels, function, &KernelInfo::lowered_name);
      if (kernel != image.kernels.end()) {
        kernel->resources.spill_bytes =
            parse_number<std::uint32_t>(before.substr(before.rfind(' ') + 1));
      }
    }
    const bool is_report =
        line.starts_with("ptxas info") || line.starts_with("info    :") || figure_end != line.npos;
    if (keep_report || !is_report) {
      rest.append(line).append("\n");
    }
  }
  return rest;
}

std::string architecture_flag(Target target) {
  return "-arch=" + target.name();
}

}  // namespace kp

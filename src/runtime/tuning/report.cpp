#include "runtime/tuning/report.hpp"

#include <algorithm>

#include "pack/variants.hpp"
#include "system/text.hpp"

namespace kp::detail {

ScalarType tolerance_type(std::string_view name) {
  const auto type = find_scalar_type(name);
  if (!type) {
    fail(ErrorKind::invalid_argument,
         "There is a tolerance for '{}', which is no type. Types have names such as float32.",
         name);
  }
  return *type;
}

std::string tuning_report(const Tuning& tuning) {
  std::size_t width = 0;
  for (const VariantTime& time : tuning.times) {
    width = std::max(width, time.variant.size());
  }

  std::string report = formatted("{} on {}, for a size of {}", printable(tuning.kernel),
                                 tuning.device_name, extents_text(tuning.size));
  for (const VariantTime& time : tuning.times) {
    report += formatted("\n  {:{}}  ", time.variant, width);
    if (time.microseconds) {
      const bool wins = &time == &tuning.times[tuning.winner];
      report += formatted("{:10.2f} µs{}", *time.microseconds, wins ? "  the winner" : "");
    } else {
      report += "skipped: " + printable(time.reason);
    }
  }
  return report;
}

}  // namespace kp::detail

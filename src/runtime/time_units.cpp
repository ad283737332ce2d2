#include "runtime/time_units.hpp"

#include <algorithm>
#include <limits>

namespace kp {
namespace {

constexpr std::int64_t not_a_time = std::numeric_limits<std::int64_t>::min();

struct TimeUnit {
  std::string_view name;
  std::int64_t in_next;  ///< How many of the next unit it has; 0 if that is not fixed.
};

constexpr TimeUnit time_units[] = {{"[Y]", 12},    {"[M]", 0},     {"[W]", 7},     {"[D]", 24},
                                   {"[h]", 60},    {"[m]", 60},    {"[s]", 1000},  {"[ms]", 1000},
                                   {"[us]", 1000}, {"[ns]", 1000}, {"[ps]", 1000}, {"[fs]", 1000},
                                   {"[as]", 0}};

std::string_view without_unit(std::string_view type) {
  return type.substr(0, type.find('['));
}

const TimeUnit* unit_of(std::string_view type) {
  return std::ranges::find(time_units, type.substr(without_unit(type).size()), &TimeUnit::name);
}

}  // namespace

const char* convert_time(std::int64_t& count, std::string_view given, std::string_view wanted) {
  if (without_unit(given) != without_unit(wanted)) {
    return "";
  }
  // As in NumPy, NaT and a count with no unit suit every unit.
  if (given == wanted || count == not_a_time || given == without_unit(given)) {
    return nullptr;
  }

  const TimeUnit* from = unit_of(given);
  const TimeUnit* to = unit_of(wanted);
  const auto [coarse, fine] = std::minmax(from, to);
  if (fine == std::end(time_units) || std::ranges::count(coarse, fine, 0, &TimeUnit::in_next) > 0) {
    return ", whose unit is not converted to that one. Convert it with astype";
  }

  for (const TimeUnit* unit = coarse; unit != fine; ++unit) {
    if (from == coarse) {
      if (__builtin_mul_overflow(count, unit->in_next, &count)) {
        return " that is outside its range";
      }
    } else if (count % unit->in_next == 0) {
      count /= unit->in_next;
    } else {
      return " that would be rounded. Round it with astype";
    }
  }
  return nullptr;
}

}  // namespace kp

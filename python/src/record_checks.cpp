#include "record_checks.hpp"

#include <algorithm>

#include "attributes.hpp"
#include "core/members.hpp"
#include "core/parameter_types.hpp"

namespace kp::python {

bool RecordChecks::has_passed(nb::handle layout, const Parameter& type) const {
  return std::ranges::any_of(
      passed_, [&](const auto& entry) { return entry.first.is(layout) && entry.second == &type; });
}

void RecordChecks::check(nb::handle record, const Parameter& type) {
  // A ctypes structure's layout is its type, and a NumPy record's is its dtype.
  if ((type.members.empty() && !is_vector(type)) || has_passed(record.type(), type)) {
    return;
  }
  const nb::object layout = attribute_or(record, "dtype"_name, record.type());
  if (has_passed(layout, type)) {
    return;
  }

  const nb::object problem =
      nb::module_::import_("kernelpack._records")
          .attr("contradiction")(layout, nb::cast(type, nb::rv_policy::copy));
  if (!problem.is_none()) {
    fail(ErrorKind::invalid_argument, "{} is {}, {}.", type.name.empty() ? "It" : type.name,
         type_text(type), nb::cast<std::string>(problem));
  }

  constexpr std::size_t most_remembered = 64;
  if (passed_.size() == most_remembered) {
    passed_.clear();
  }
  passed_.emplace_back(layout, &type);
}

}  // namespace kp::python

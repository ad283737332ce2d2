// The types of parameters and variables, member by member.

#include "c_api/handles.hpp"
#include "core/members.hpp"
#include "core/parameter_types.hpp"

using namespace kp;
using namespace kp::c_api;

// Both lists are stored in packs, so their order is fixed, and the C constants are the same
// numbers.
static_assert(KP_PARAMETER_VIEW == static_cast<int>(Parameter::Kind::view));
static_assert(KP_SCALAR_COMPLEX128 == static_cast<int>(ScalarType::complex128));

namespace {

std::uint32_t flags_of(const kp_parameter& handle) {
  const Parameter& parameter = handle.parameter;
  return (parameter.writable ? KP_PARAMETER_WRITABLE : 0) |
         (parameter.order == Parameter::Order::row_major ? KP_PARAMETER_ROW_MAJOR : 0) |
         (parameter.order == Parameter::Order::column_major ? KP_PARAMETER_COLUMN_MAJOR : 0) |
         (handle.is_opaque ? KP_PARAMETER_OPAQUE : 0);
}

}  // namespace

kp_parameter::kp_parameter(Parameter whole)
    : parameter(std::move(whole)),
      is_opaque(is_struct(parameter) && !has_members(parameter)),
      shape(parameter.shape.begin(), parameter.shape.end()),
      members(std::make_move_iterator(parameter.members.begin()),
              std::make_move_iterator(parameter.members.end())) {
  parameter.members.clear();
}

kp_status kp_parameter_get_info(const kp_parameter* parameter, kp_parameter_info* info,
                                kp_error** error) {
  return guarded(error, [&] {
    const kp_parameter& handle = checked(parameter, "parameter");
    const Parameter& type = handle.parameter;
    write_info(info, {.kind = static_cast<kp_parameter_kind>(type.kind),
                      .scalar_type = static_cast<kp_scalar_type>(type.scalar),
                      .flags = flags_of(handle),
                      .name = type.name.c_str(),
                      .type_name = type.type.c_str(),
                      .size = type.size,
                      .alignment = type.alignment,
                      .offset = type.offset,
                      .element_size = type.element_size,
                      .element_alignment = type.element_alignment,
                      .dimensions = handle.shape.size(),
                      .shape = handle.shape.data(),
                      .member_count = handle.members.size()});
  });
}

kp_status kp_parameter_get_member(const kp_parameter* parameter, uint64_t index,
                                  const kp_parameter** member, kp_error** error) {
  return giving(member, "member", error, [&] {
    const kp_parameter& whole = checked(parameter, "parameter");
    check_index(index, whole.members.size(), type_text(whole.parameter), "recorded member");
    return &whole.members[index];
  });
}

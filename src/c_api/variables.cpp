#include "c_api/arguments.hpp"
#include "c_api/handles.hpp"

using namespace kp;
using namespace kp::c_api;

struct kp_variable : Tagged<10> {
  Variable variable;
  std::optional<kp_parameter> type;
};

kp_status kp_variable_load(const kp_pack* pack, const char* module_name, const char* name,
                           const kp_device* device, kp_variable** variable, kp_error** error) {
  return giving(variable, "variable", error, [&] {
    const Module module = checked(pack, "pack").pack.module(not_null(module_name, "module_name"));
    const Variable found =
        module.variable(not_null(name, "name"), checked(device, "device").device);
    return new kp_variable{{}, found, std::optional<kp_parameter>(found.info().type)};
  });
}

kp_status kp_variable_get_info(const kp_variable* variable, kp_variable_info* info,
                               kp_error** error) {
  return guarded(error, [&] {
    const kp_variable& handle = checked(variable, "variable");
    const VariableInfo& described = handle.variable.info();
    write_info(info, {.flags = described.constant ? std::uint32_t{KP_VARIABLE_CONSTANT} : 0,
                      .name = described.name.c_str(),
                      .size = handle.variable.memory().size(),
                      .parameter = handle.type ? &*handle.type : nullptr});
  });
}

kp_status kp_variable_write(const kp_variable* variable, const kp_argument* value,
                            kp_error** error) {
  return guarded(error, [&] {
    checked(variable, "variable").variable.write(read_values(value, 1, "value").front());
  });
}

kp_status kp_variable_get_memory(const kp_variable* variable, kp_memory** memory,
                                 kp_error** error) {
  return giving(memory, "memory", error,
                [&] { return new kp_memory{{}, checked(variable, "variable").variable.memory()}; });
}

void kp_variable_release(kp_variable* variable) {
  release(variable);
}

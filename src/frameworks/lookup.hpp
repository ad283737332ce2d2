#pragma once

// Finding a kernel that may have been written in Python.

#include <string_view>
#include <vector>

#include "frameworks/description.hpp"
#include "kernelpack/pack.hpp"

namespace kp::frameworks {

/// The image that `device` runs. On the CPU this loads nothing, since it may be Warp's own code.
const Image& image_for(const Module& module, Device device);

/// The kernels of that name which have `attribute`, in the image that `device` would run. For
/// Warp's sake, there may be several, and parameter types after the name are ignored.
std::vector<const KernelInfo*> described_kernels(const Module& module, std::string_view name,
                                                 Device device, const char* attribute);
std::vector<const KernelInfo*> described_kernels(const Image& image, std::string_view name,
                                                 const char* attribute);

/// Whether `name` has no parameter types, or has those of `kernel`.
bool names_overload(std::string_view name, const WarpDescription& kernel);

/// Throws, saying what the name is instead, when `described_kernels` has found nothing.
[[noreturn]] void fail_not_described(const Module& module, std::string_view name, Device device,
                                     std::string_view language);

[[noreturn]] void fail_numba_on_cpu(std::string_view name);

/// Throws if `device` is the CPU and the pack's kernel is Numba's. Its module has no CPU code, so
/// the usual advice would be to build some.
void refuse_numba_on_cpu(const Pack& pack, std::string_view name, Device device);

}  // namespace kp::frameworks

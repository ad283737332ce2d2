#pragma once

// Arrays to and from files and other libraries.

#include <filesystem>

#include "kernelpack/array/array.hpp"

/// From <dlpack/dlpack.h>.
struct DLManagedTensor;

namespace kp {

Array load_npy(const Placement& where, const std::filesystem::path& file);

/// Writes the file atomically.
void save_npy(const std::filesystem::path& file, const Array& array);

/// Shares the elements until the receiver calls the tensor's deleter. They are ready in the order
/// of `array.stream()`. A read-only array is refused, since the tensor cannot say that it is.
DLManagedTensor* to_dlpack(const Array& array);

/// Shares the tensor's elements, which must be ready on the device's default stream. Its deleter is
/// called when they are no longer in use, or at once if this throws.
Array from_dlpack(DLManagedTensor* tensor);

}  // namespace kp

#pragma once

#include <span>
#include <type_traits>
#include <utility>

#include "kernelpack/memory.hpp"
#include "kernelpack/signature.hpp"

namespace kp {

/// A module's `__device__` or `__constant__` variable, on one device. It keeps the module loaded.
class Variable {
 public:
  const VariableInfo& info() const { return info_; }
  const Memory& memory() const { return memory_; }

  /// The whole variable. `T` must be of its size: use `std::array` for an array.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  T read() const {
    T value;
    check_size(sizeof value);
    memory_.read(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void write(const T& value) const {
    check_size(sizeof value);
    memory_.write(std::as_bytes(std::span(&value, 1)));
  }

 private:
  friend class Module;
  Variable(VariableInfo info, Memory memory) : info_(std::move(info)), memory_(std::move(memory)) {}

  void check_size(std::size_t size) const;

  VariableInfo info_;
  Memory memory_;
};

}  // namespace kp

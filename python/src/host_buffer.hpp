#pragma once

#include <cstddef>
#include <span>

#include "binding.hpp"

namespace kp::python {

/// An object's memory through the buffer protocol, held for as long as this lives.
class HostBuffer {
 public:
  /// `flags` are `PyBUF_*`.
  HostBuffer(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) != 0) {
      throw nb::python_error();
    }
  }
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer() { PyBuffer_Release(&buffer_); }

  const Py_buffer& get() const { return buffer_; }

  /// For a contiguous buffer.
  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
  }

 private:
  Py_buffer buffer_{};
};

}  // namespace kp::python

#pragma once

// How work on an array is put in order with the work of the library that it belongs to.

#include <cstdint>

#include "kernelpack/stream.hpp"

namespace kp::python {

/// Where a library queues its work on an array that is on a GPU.
struct ArrayOwner {
  enum class Kind : std::uint8_t {
    current_stream,  ///< Its current stream, as CuPy, PyTorch and Warp have one.
    own_stream,      ///< A stream that goes with the array.
    unstated,        ///< It names none, which by custom means the default stream.
    /// It has one that it keeps to itself, as JAX does, and has made the default stream wait for
    /// that. Nothing can make it wait in turn, so the host has to.
    hidden_stream,
    foreign_context,  ///< Any stream of a context of its own, as PyCUDA has one.
    host,  ///< The array is a pinned or managed one of the host's, whose work is in no stream.
  };

  Kind kind = Kind::unstated;
  void* handle = nullptr;  ///< The stream or the context.

  /// CUDA has two handles for the default stream, and this gives both as null.
  static ArrayOwner on_stream(Kind kind, void* stream);

  bool names_stream() const { return kind == Kind::current_stream || kind == Kind::own_stream; }

  /// Before work on `own`: makes it wait for the owner's.
  void before(const Stream& own) const;
  /// After it: sees to it that the owner's next work, such as reading or freeing the array, waits.
  void after(const Stream& own) const;

  friend bool operator==(const ArrayOwner&, const ArrayOwner&) = default;
};

}  // namespace kp::python

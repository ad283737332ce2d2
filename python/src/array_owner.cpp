#include "array_owner.hpp"

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "runtime/ordering.hpp"

namespace kp::python {

ArrayOwner ArrayOwner::on_stream(Kind kind, void* stream) {
  return {kind, detail::is_default_stream(stream) ? nullptr : stream};
}

void ArrayOwner::before(const Stream& own) const {
  // For a CPU kernel, the runtime waits for all of the GPU's work.
  if (kind == Kind::host || !own.device().is_gpu()) {
    return;
  }
  if (kind == Kind::foreign_context) {
    if (handle == cuda::primary_context(own.device().index()).handle) {
      detail::require_running(own, "wait for an array whose stream is unknown");
    }
    cuda::finish_context(handle);
  } else {
    detail::order_before(Stream::borrow(own.device(), handle), own);
  }
}

void ArrayOwner::after(const Stream& own) const {
  if (!own.device().is_gpu()) {
    return;
  }
  if (names_stream() || kind == Kind::unstated) {
    detail::order_after(own, Stream::borrow(own.device(), handle));
  } else if (!detail::is_captured(own)) {
    own.synchronize();
  }
}

}  // namespace kp::python

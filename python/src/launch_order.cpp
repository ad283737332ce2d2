#include "launch_order.hpp"

#include <algorithm>

#include "array/sharing.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "runtime/cuda/holding.hpp"
#include "runtime/ordering.hpp"

namespace kp::python {
namespace {

using OwnerKind = ArrayOwner::Kind;

/// A program may never call kernelpack again, and a collection is what it tries when memory is
/// short.
void release_at_collections() {
  static bool is_registered = false;
  if (!std::exchange(is_registered, true)) {
    nb::module_::import_("gc")
        .attr("callbacks")
        .attr("append")(nb::cpp_function([](const nb::args&) { cuda::release_finished(); }));
  }
}

}  // namespace

LaunchOrder::LaunchOrder(nb::handle asked, Device device, Operands& operands)
    : device_(device), operands_(operands), is_asked_(asked.is_valid() && !asked.is_none()) {
  if (is_asked_) {
    stream_ = to_stream(asked, device);
  }
  if (!device.is_gpu()) {
    // An array of a GPU's may be managed, and a checked kernel needs its size.
    if (!operands.owners().empty()) [[unlikely]] {
      operands.read_skipped_shapes();
    }
    is_plain_ = operands.lenders().empty();
    return;
  }

  cuda::release_finished();
  // Libraries that are built on CUDA's runtime work in whatever context is current.
  if (void* context = cuda::current_foreign_context(device.index())) [[unlikely]] {
    operands.add_owner({OwnerKind::foreign_context, context});
  }
  if (operands.has_unified_host_array(device)) [[unlikely]] {
    operands.add_owner({OwnerKind::host});
  }
  if (!is_asked_) {
    choose_stream();
  }

  const ArrayOwner plain = {OwnerKind::current_stream, stream_ ? stream_->handle() : nullptr};
  is_plain_ = operands.owners().size() == 1 && operands.owners().front() == plain &&
              operands.lenders().empty();
}

void LaunchOrder::choose_stream() {
  const std::span<const ArrayOwner> owners = operands_.owners();
  auto chosen = std::ranges::find_if(owners, &ArrayOwner::names_stream);
  if (owners.size() > 1) {
    const auto captured = std::ranges::find_if(owners, [&](const ArrayOwner& owner) {
      return owner.names_stream() && detail::is_captured(Stream::borrow(device_, owner.handle));
    });
    chosen = captured != owners.end() ? captured : chosen;
  }
  if (chosen != owners.end() && chosen->handle != nullptr) {
    stream_ = Stream::borrow(device_, chosen->handle);
  }
}

void LaunchOrder::wait_for_owners() const {
  const Stream stream = own();
  if (stream.device() != device_) {
    return;  // The launch says what is wrong.
  }
  detail::require_usable(stream);
  for (const ArrayOwner& owner : operands_.owners()) {
    owner.before(stream);
  }
  for (const detail::Lender* lender : operands_.lenders()) {
    lender->before(stream);
  }
}

bool LaunchOrder::hand_back() const {
  const Stream stream = own();
  const bool is_later = is_asked_ || detail::is_captured(stream);
  bool must_hold = is_later && !operands_.lenders().empty();
  for (const ArrayOwner& owner : operands_.owners()) {
    if (!is_asked_) {
      owner.after(stream);
    }
    const bool is_on_own = owner.names_stream() && owner.handle == stream.handle();
    must_hold |= owner.kind == OwnerKind::unstated || (is_later && !is_on_own);
  }
  for (const detail::Lender* lender : operands_.lenders()) {
    if (!is_asked_) {
      lender->after(stream);
    }
  }
  return must_hold && device_.is_gpu();
}

void LaunchOrder::hold_operands() const {
  release_at_collections();
  detail::hold_until_done(own(), share_with_library(operands_.array_objects()));
}

}  // namespace kp::python

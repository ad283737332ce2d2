// `--cpu-races`: checks the bounds of local arrays, parameters and constants, which are not
// watched. The test is inline and on the offset alone, so that a local array can still be
// interleaved.
//
//     int row[4];             int row[4];
//                     =>      if (4 * i > 12) check(4 * i, 4, 0, 16, "k.cu:7: out-of-bounds
//                     write");
//     row[i] = 0;             row[i] = 0;
//
// Assumes: shared variables and parameters are still objects of their own.
// Guarantees: control flow is normalised, and every access has a watch or a check of its bounds.
#include "cpu_compiler/ir/memory_ranges.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/watch.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

void check_if_unwatched(const MemoryRange& range) {
  if (!points_only_to(range.address, is_unwatched)) {
    return;
  }
  const DataLayout& layout = range.access->getDataLayout();
  Value* base = only_object(range.address);
  const std::uint64_t size = base == nullptr ? 0 : known_size(base, layout);
  Builder builder(range.access);
  if (size == 0) {
    check_range(builder, range, range.address, getUnderlyingObject(range.address, 0));
    return;
  }

  Value* offset = offset_within(builder, range.address, base, layout);
  Value* bytes = builder.CreateZExt(range.bytes, builder.getInt64Ty());
  Value* is_outside = builder.CreateOr(
      builder.CreateICmpUGT(offset, builder.CreateSub(builder.getInt64(size), bytes)),
      builder.CreateICmpUGT(bytes, builder.getInt64(size)));
  is_outside = builder.CreateAnd(is_outside, builder.CreateIsNotNull(bytes));
  if (is_outside == builder.getFalse()) {
    return;
  }

  // To the executor, the object is at address 0.
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_outside, range.access, /*Unreachable=*/true));
  check_range(builder, range, builder.CreateIntToPtr(offset, builder.getPtrTy()),
              Constant::getNullValue(builder.getPtrTy()), size);
}

}  // namespace

void check_unwatched(Function& function) {
  for_each(memory_ranges(function), check_if_unwatched);
  normalize_control_flow(function);
}

}  // namespace kp::cpu_compiler

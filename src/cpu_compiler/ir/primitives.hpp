// The calls that the back end gives a meaning to: those of <kernelpack/primitives.h>, and a few
// that its passes leave for each other.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

enum class Primitive : std::uint8_t {
  none,
  thread_index,
  block_index,
  block_size,
  grid_size,
  lane,
  barrier,
  barrier_count,
  grid_sync,
  sync_warp,
  shuffle,
  ballot,
  match_any,
  active_mask,
  address_space,
  shared_base,
  dynamic_shared_bytes,
  allocate,
  release,
  print,
  yield,
  clock,
  exit,
  trap,
  assert_fail,
  refuse,
  launch,
  transfer,
  widen_half,
  narrow_half,
  /// `void()`: the enclosing loop may be waiting for another thread.
  wait,
  /// `void()`: it may be waiting for an earlier block, which never ends if the launch has failed.
  poll,
  /// `void(message)`: ends the launch.
  fail,
  /// `void(address, size, base, known_size, site)`: see `abi::Services::check`.
  check,
  /// An inline test of bounds: see ir/guard.hpp.
  guard,
  /// The service of this name.
  check_guarded,
  /// `void(address)`: keeps a local variable in memory, for a debugger.
  keep,
  /// An event for the race detector: see ir/watch.hpp.
  watch,
  /// The services of these names, for a group.
  watch_strided,
  watch_scattered,
  watch_barrier,
  /// `ptr(offset, stride)`: the thread's part of its group's scratch memory, which lies at
  /// `offset * width + lane * stride`.
  scratch,
  /// `i32()`: the number of lanes in a group.
  width,
  /// `ptr(slot, is_outgoing)`: where a value that all threads share waits across a barrier. What
  /// one region stores in the outgoing place, the next finds in the incoming one.
  carried,
  /// `i32()`: the `threadIdx.x` at which the current run starts. See regions/find_runs.cpp.
  run_start,
  /// `i64()`: the bytes from a group's scratch memory to that of the group in the next row.
  row_scratch,
  /// `void(address, distance, stride)`: fetches what lies `distance` bytes beyond the lanes'
  /// addresses, which probably have this stride.
  prefetch,
  /// `float(x)`: the processor's estimate of `1 / sqrt(x)`.
  estimate_rsqrt,
};

/// How far the effect of a primitive reaches.
enum class Reach : std::uint8_t {
  pure,    ///< No effect; the result depends only on the operands and on which thread asks.
  thread,  ///< An effect that each thread has on its own.
  warp,
  block,  ///< The block or the whole grid.
};

Primitive primitive_of(const Value* value);
Primitive primitive_named(StringRef name);
Reach reach_of(Primitive primitive);
inline bool is_barrier(const Value* value) {
  return reach_of(primitive_of(value)) == Reach::block;
}
inline bool is_warp_operation(const Value* value) {
  return reach_of(primitive_of(value)) == Reach::warp;
}
/// Whether it counts on the other lanes of its warp being in step. Older code synchronises a warp
/// with nothing but volatile accesses.
inline bool relies_on_warp(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return is_warp_operation(value) || (instruction != nullptr && instruction->isVolatile());
}
inline bool suspends_thread(const Instruction* instruction) {
  return is_barrier(instruction) || is_warp_operation(instruction) ||
         is_contained({Primitive::wait, Primitive::exit}, primitive_of(instruction));
}

/// The literal first operand of a call such as `thread_index`.
unsigned axis_of(const Value* call);

/// Whether `value` is a call such as `thread_index`, for x.
inline bool is_along_x(const Value* value, Primitive primitive) {
  return primitive_of(value) == primitive && axis_of(value) == 0;
}

/// Whether the function reads `threadIdx.y` or `threadIdx.z`.
bool has_rows(const Function& function);

/// Tells LLVM what it may assume of a primitive's declaration.
void describe_primitive(Function& declaration);
CallInst* call_primitive(Builder& builder, Primitive primitive, Type* result,
                         ArrayRef<Value*> operands = {});

// Tags on memory accesses.
/// Only the block's own threads can reach the address, and there is slack around it.
inline constexpr StringLiteral private_tag = "kp.private";
/// The store may also write the lanes that are not active.
inline constexpr StringLiteral unmasked_tag = "kp.unmasked";

/// On a barrier: the source does not have it, so it must hide no race.
inline constexpr StringLiteral added_barrier_tag = "kp.added";

template <typename Access>
Access* tag(Access* access, StringRef name) {
  access->setMetadata(name, MDNode::get(access->getContext(), {}));
  return access;
}

/// Marks a load whose result cannot change while the block runs.
LoadInst* invariant(LoadInst* load);

/// Whether `value` loads a field of the context or a parameter, which is safe to do anywhere.
bool reads_launch(const Value* value);

/// Loads the field at `offset` of the `abi::Context` that is the function's first argument.
LoadInst* load_context(Builder& builder, Type* type, std::size_t offset);
Value* context_address(Builder& builder, std::size_t offset);

}  // namespace kp::cpu_compiler

// The operations that the CPU back end implements. Everything else in our CUDA headers is ordinary
// C++ on top of these.
//
// Besides the primitives, a module handed to the back end may use:
//  - Ordinary LLVM instructions and target-independent intrinsics, atomics and fences included.
//    `half` and `bfloat` arithmetic is refused: convert to `float`.
//  - `extern "C"` functions of <math.h> under their own names, and `memcpy`, `memmove`, `memset`.
//    The C library answers, one lane at a time, so inline branch-free code is much faster.
//  - `vprintf(format, packed_arguments)`, which is what Clang makes of `printf`.
// A call to any other undefined function is refused, by name and line, if a kernel can reach it.
//
// Every function is inlined unless it is recursive or `__attribute__((cold))`. Mark long, rare
// paths cold: they are compiled once and called for one lane at a time.
//
// As on a GPU, integer division never traps. A product and a sum are fused exactly when both carry
// LLVM's `contract` flag.
#pragma once

extern "C" {

// Position. `axis` is a literal: 0, 1 or 2 for x, y or z.
__attribute__((device, const)) unsigned __kp_thread_index(int axis);
__attribute__((device, const)) unsigned __kp_block_index(int axis);
__attribute__((device, const)) unsigned __kp_block_size(int axis);
__attribute__((device, const)) unsigned __kp_grid_size(int axis);
/// The thread's linear index in its block, modulo 32.
__attribute__((device, const)) unsigned __kp_lane();

/// Waits for every thread of the block that has not exited.
__attribute__((device, convergent)) void __kp_barrier();
/// A barrier that returns how many threads passed a non-zero `predicate`.
__attribute__((device, convergent)) unsigned __kp_barrier_count(int predicate);
/// Waits for every thread of the grid that has not exited. Any launch may use it.
__attribute__((device, convergent)) void __kp_grid_sync();

// Warp operations. Each waits for the lanes in `mask` that have not exited. Lanes may pass
// different masks, as the tiles of a warp do.
__attribute__((device, convergent)) void __kp_sync_warp(unsigned mask);
/// The `value` of lane `source % 32`, or 0 if that lane takes no part. When `source` is plain
/// arithmetic on `__kp_lane()` and constants, this is a fixed permutation of registers.
__attribute__((device, convergent)) unsigned __kp_shuffle(unsigned mask, unsigned value,
                                                          unsigned source);
/// The lanes in `mask` that take part with a non-zero `predicate`.
__attribute__((device, convergent)) unsigned __kp_ballot(unsigned mask, bool predicate);
/// The lanes in `mask` that take part with the same `value` as this one.
__attribute__((device, convergent)) unsigned __kp_match_any(unsigned mask,
                                                            unsigned long long value);
/// The lanes that make this call together.
__attribute__((device, convergent)) unsigned __kp_active_mask();

// Memory. All pointers are generic: use no `address_space` attributes.
/// 0 for global memory, 1 for shared, 2 for constant and 3 for local.
__attribute__((device, const)) int __kp_address_space(const void* pointer);
/// Offset 0 of the block's shared memory, for conversions to and from 32-bit shared addresses.
__attribute__((device, const)) char* __kp_shared_base();
__attribute__((device, const)) unsigned __kp_dynamic_shared_bytes();
/// Memory aligned to 16 bytes that outlives the launch, or null.
__attribute__((device)) void* __kp_malloc(unsigned long bytes);
__attribute__((device)) void __kp_free(void* pointer);

/// From the bits of a `__half`, and to the nearest one. A NaN that is narrowed must be quiet.
__attribute__((device, const)) float __kp_widen_half(unsigned short code);
__attribute__((device, const)) unsigned short __kp_narrow_half(float value);

/// A hint that other threads should run. Loops that poll atomic or volatile memory need none.
__attribute__((device)) void __kp_yield();
/// Nanoseconds on a monotonic clock.
__attribute__((device)) unsigned long long __kp_clock();

/// Queues the kernel of that lowered name, with an `abi::LaunchShape` and its arguments' addresses.
__attribute__((device)) void __kp_launch(const char* kernel, const void* shape, void** arguments);
/// Queues a copy, or a fill with `value` if `from` is null.
__attribute__((device)) void __kp_transfer(void* to, const void* from, int value,
                                           unsigned long bytes, unsigned long stream);

/// Ends the calling thread.
__attribute__((device, noreturn)) void __kp_exit();

// These end the launch with an error.
__attribute__((device, noreturn)) void __kp_trap();
__attribute__((device, noreturn)) void __kp_assert_fail(const char* expression, const char* file,
                                                        unsigned line, const char* function);

/// Fails the build, if a kernel can reach the call, with "FILE:LINE: the CPU target does not
/// support WHAT". `what` is a string literal.
__attribute__((device)) void __kp_refuse(const char* what);
}

// The atomic functions. A processor's atomics are system-wide, so the three scopes are one.
#pragma once

__KP_BEGIN_DEVICE

#define __KP_SCOPES(Value, name, ...)                        \
  Value name(__VA_ARGS__) __asm__(#name " " #Value);         \
  Value name##_block(__VA_ARGS__) __asm__(#name " " #Value); \
  Value name##_system(__VA_ARGS__) __asm__(#name " " #Value);

#define __KP_ATOMIC(name, Value) __KP_SCOPES(Value, name, Value* address, Value value)
#define __KP_COMPARE(Value) \
  __KP_SCOPES(Value, atomicCAS, Value* address, Value expected, Value value)
#define __KP_ON_WORDS(name) __KP_ATOMIC(name, int) __KP_ATOMIC(name, unsigned)
#define __KP_ON_UNSIGNED(name) __KP_ON_WORDS(name) __KP_ATOMIC(name, unsigned long long)
#define __KP_ON_INTEGERS(name) __KP_ON_UNSIGNED(name) __KP_ATOMIC(name, long long)

// clang-format off
__KP_ON_UNSIGNED(atomicAdd)
__KP_ATOMIC(atomicAdd, float)
__KP_ATOMIC(atomicAdd, double)
__KP_ATOMIC(atomicAdd, float2)
__KP_ATOMIC(atomicAdd, float4)
__KP_ON_WORDS(atomicSub)
__KP_ON_UNSIGNED(atomicExch)
__KP_ATOMIC(atomicExch, float)
__KP_ON_INTEGERS(atomicMin)
__KP_ON_INTEGERS(atomicMax)
__KP_ON_INTEGERS(atomicAnd)
__KP_ON_INTEGERS(atomicOr)
__KP_ON_INTEGERS(atomicXor)
__KP_COMPARE(unsigned short)
__KP_COMPARE(int)
__KP_COMPARE(unsigned)
__KP_COMPARE(unsigned long long)
// clang-format on

// C++ cannot spell the wrapping atomics, but PTX can.
#define __KP_WRAPPING(name, operation)                                                           \
  inline unsigned name(unsigned* address, unsigned limit) {                                      \
    unsigned old;                                                                                \
    asm volatile("atom." operation ".u32 %0, [%1], %2;" : "=r"(old) : "l"(address), "r"(limit)); \
    return old;                                                                                  \
  }

__KP_WRAPPING(atomicInc, "inc")
__KP_WRAPPING(atomicInc_block, "inc")
__KP_WRAPPING(atomicInc_system, "inc")
__KP_WRAPPING(atomicDec, "dec")
__KP_WRAPPING(atomicDec_block, "dec")
__KP_WRAPPING(atomicDec_system, "dec")

/// Stores `desired` if `expected` is null or matches.
extern "C" void __kp_exchange_16_bytes(void* address, const void* expected, const void* desired,
                                       void* old);

#define __KP_WIDE_EXCHANGES(scope)                                                      \
  template <class Value>                                                                \
  __kp::If<sizeof(Value) == 16, Value> atomicCAS##scope(Value* address, Value expected, \
                                                        Value value) {                  \
    Value old = value;                                                                  \
    __kp_exchange_16_bytes(address, &expected, &value, &old);                           \
    return old;                                                                         \
  }                                                                                     \
  template <class Value>                                                                \
  __kp::If<sizeof(Value) == 16, Value> atomicExch##scope(Value* address, Value value) { \
    Value old = value;                                                                  \
    __kp_exchange_16_bytes(address, nullptr, &value, &old);                             \
    return old;                                                                         \
  }

__KP_WIDE_EXCHANGES()
__KP_WIDE_EXCHANGES(_block)
__KP_WIDE_EXCHANGES(_system)

__KP_END_DEVICE

// The atomics with a memory order are the compiler's own, less the scope.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define __nv_atomic_fetch_add(at, value, order, ...) __atomic_fetch_add(at, value, order)
#define __nv_atomic_fetch_sub(at, value, order, ...) __atomic_fetch_sub(at, value, order)
#define __nv_atomic_fetch_and(at, value, order, ...) __atomic_fetch_and(at, value, order)
#define __nv_atomic_fetch_or(at, value, order, ...) __atomic_fetch_or(at, value, order)
#define __nv_atomic_fetch_xor(at, value, order, ...) __atomic_fetch_xor(at, value, order)
#define __nv_atomic_fetch_min(at, value, order, ...) __atomic_fetch_min(at, value, order)
#define __nv_atomic_fetch_max(at, value, order, ...) __atomic_fetch_max(at, value, order)
#define __nv_atomic_add(...) static_cast<void>(__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) static_cast<void>(__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) static_cast<void>(__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) static_cast<void>(__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) static_cast<void>(__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) static_cast<void>(__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) static_cast<void>(__nv_atomic_fetch_max(__VA_ARGS__))
#define __nv_atomic_load(at, result, order, ...) __atomic_load(at, result, order)
#define __nv_atomic_load_n(at, order, ...) __atomic_load_n(at, order)
#define __nv_atomic_store(at, value, order, ...) __atomic_store(at, value, order)
#define __nv_atomic_store_n(at, value, order, ...) __atomic_store_n(at, value, order)
#define __nv_atomic_exchange(at, value, old, order, ...) __atomic_exchange(at, value, old, order)
#define __nv_atomic_exchange_n(at, value, order, ...) __atomic_exchange_n(at, value, order)
#define __nv_atomic_compare_exchange(at, expected, desired, weak, success, failure, ...) \
  __atomic_compare_exchange(at, expected, desired, false, success, failure)
#define __nv_atomic_compare_exchange_n(at, expected, desired, weak, success, failure, ...) \
  __atomic_compare_exchange_n(at, expected, desired, false, success, failure)
#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)

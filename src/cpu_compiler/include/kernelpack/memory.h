// Address spaces, loads and stores with cache hints, the heap, and the rest of the C library that
// device code has.
#pragma once

__KP_BEGIN_DEVICE
extern "C" {

unsigned __isGlobal(const void*);
unsigned __isShared(const void*);
unsigned __isCtaShared(const void*) __asm__("__isShared");
unsigned __isClusterShared(const void*) __asm__("__isShared");
unsigned __isConstant(const void*);
unsigned __isGridConstant(const void*);
unsigned __isLocal(const void*);
size_t __cvta_generic_to_global(const void*);
size_t __cvta_generic_to_shared(const void*);
size_t __cvta_generic_to_constant(const void*);
size_t __cvta_generic_to_local(const void*);
void* __cvta_global_to_generic(size_t);
void* __cvta_shared_to_generic(size_t);
void* __cvta_constant_to_generic(size_t);
void* __cvta_local_to_generic(size_t);

void* malloc(size_t bytes);
void free(void*);
void* memcpy(void* to, const void* from, size_t bytes);
void* memset(void* to, int byte, size_t bytes);
int printf(const char* format, ...);
int vprintf(const char* format, const char* packed_arguments);
__attribute__((noreturn)) void __assert_fail(const char* expression, const char* file,
                                             unsigned line, const char* function);
}

#define alloca(bytes) __builtin_alloca(bytes)

void* operator new(size_t bytes);
void* operator new[](size_t bytes);
void operator delete(void*) noexcept;
void operator delete[](void*) noexcept;
void operator delete(void*, size_t) noexcept;
void operator delete[](void*, size_t) noexcept;

// clang-format off
inline void* operator new(size_t, void* place) noexcept { return place; }
inline void* operator new[](size_t, void* place) noexcept { return place; }
inline void operator delete(void*, void*) noexcept {}
inline void operator delete[](void*, void*) noexcept {}
// clang-format on

inline void* __nv_associate_access_property(const void* address, unsigned long long) {
  return const_cast<void*>(address);
}

#define __KP_LOAD(name)              \
  template <class Value>             \
  Value name(const Value* address) { \
    return *address;                 \
  }

// Kernels poll flags with these, so the compiler must not keep the value in a register.
#define __KP_FRESH_LOAD(name)                              \
  template <class Value>                                   \
  Value name(const Value* address) {                       \
    if constexpr (__is_scalar(Value)) {                    \
      return *static_cast<const volatile Value*>(address); \
    }                                                      \
    return *address;                                       \
  }

#define __KP_STORE(name)                                  \
  template <class Value>                                  \
  void name(Value* address, __kp::Exactly<Value> value) { \
    *address = value;                                     \
  }

__KP_LOAD(__ldg)
__KP_LOAD(__ldca)
__KP_LOAD(__ldcs)
__KP_LOAD(__ldlu)
__KP_FRESH_LOAD(__ldcg)
__KP_FRESH_LOAD(__ldcv)
__KP_STORE(__stwb)
__KP_STORE(__stcg)
__KP_STORE(__stcs)
__KP_STORE(__stwt)

__KP_END_DEVICE

namespace std {
using ::free, ::malloc, ::memcpy, ::memset, ::printf;
}

// Defines what <kernelpack/memory.h> declares.
#pragma once

#include "integer.cuh"

// clang-format off
KP_FUNCTION(u32, __isGlobal, (const void* p), __kp_address_space(p) == 0)
KP_FUNCTION(u32, __isShared, (const void* p), __kp_address_space(p) == 1)
KP_FUNCTION(u32, __isConstant, (const void* p), __kp_address_space(p) == 2)
KP_FUNCTION(u32, __isLocal, (const void* p), __kp_address_space(p) == 3)
KP_FUNCTION(u32, __isGridConstant, (const void*), false)
KP_FUNCTION(size_t, __cvta_generic_to_global, (const void* p), p)
KP_FUNCTION(size_t, __cvta_generic_to_constant, (const void* p), p)
KP_FUNCTION(size_t, __cvta_generic_to_local, (const void* p), p)
KP_FUNCTION(size_t, __cvta_generic_to_shared, (const void* p),
            static_cast<const char*>(p) - __kp_shared_base())

using Pointer = void*;
KP_FUNCTION(Pointer, __cvta_global_to_generic, (size_t address), address)
KP_FUNCTION(Pointer, __cvta_constant_to_generic, (size_t address), address)
KP_FUNCTION(Pointer, __cvta_local_to_generic, (size_t address), address)
KP_FUNCTION(Pointer, __cvta_shared_to_generic, (size_t offset), __kp_shared_base() + int(offset))
KP_FUNCTION(Pointer, malloc, (size_t bytes), __kp_malloc(bytes))
KP_FUNCTION(void, free, (void* p), __kp_free(p))
KP_FUNCTION(Pointer, memcpy, (void* to, const void* from, size_t n), __builtin_memcpy(to, from, n))
KP_FUNCTION(Pointer, memset, (void* to, int byte, size_t n), __builtin_memset(to, byte, n))
// clang-format on

void* operator new(size_t bytes) {
  return __kp_malloc(bytes);
}

void* operator new[](size_t bytes) {
  return __kp_malloc(bytes);
}

void operator delete(void* pointer) noexcept {
  __kp_free(pointer);
}

void operator delete[](void* pointer) noexcept {
  __kp_free(pointer);
}

void operator delete(void* pointer, size_t) noexcept {
  __kp_free(pointer);
}

void operator delete[](void* pointer, size_t) noexcept {
  __kp_free(pointer);
}

extern "C" void __assert_fail(const char* expression, const char* file, u32 line,
                              const char* function) {
  __kp_assert_fail(expression, file, line, function);
}

// Clang fills the slots of pure and deleted virtual functions with these.
extern "C" void __cxa_pure_virtual() {
  __kp_trap();
}

extern "C" void __cxa_deleted_virtual() {
  __kp_trap();
}

// The vector types, from `char1` to `double4`, their `make_` functions, and `dim3`.
#pragma once

#define __KP_MAKE(Vector, ...) constexpr Vector make_##Vector(__VA_ARGS__)

#define __KP_VECTOR4(Vector, Element, alignment)                  \
  struct alignas(alignment) Vector {                              \
    Element x, y, z, w;                                           \
  };                                                              \
  __KP_MAKE(Vector, Element x, Element y, Element z, Element w) { \
    return {x, y, z, w};                                          \
  }

#define __KP_VECTORS(name, Element)                     \
  struct name##1 {                                      \
    Element x;                                          \
  };                                                    \
  struct alignas(2 * sizeof(Element)) name##2 {         \
    Element x, y;                                       \
  };                                                    \
  struct name##3 {                                      \
    Element x, y, z;                                    \
  };                                                    \
  __KP_MAKE(name##1, Element x) {                       \
    return {x};                                         \
  }                                                     \
  __KP_MAKE(name##2, Element x, Element y) {            \
    return {x, y};                                      \
  }                                                     \
  __KP_MAKE(name##3, Element x, Element y, Element z) { \
    return {x, y, z};                                   \
  }                                                     \
  __KP_VECTOR4(name##4, Element, sizeof(Element) < 8 ? 4 * sizeof(Element) : 16)

#define __KP_WIDE_VECTORS(name, Element) \
  __KP_VECTORS(name, Element)            \
  __KP_VECTOR4(name##4_16a, Element, 16) \
  __KP_VECTOR4(name##4_32a, Element, 32)

__KP_VECTORS(char, signed char)
__KP_VECTORS(uchar, unsigned char)
__KP_VECTORS(short, short)
__KP_VECTORS(ushort, unsigned short)
__KP_VECTORS(int, int)
__KP_VECTORS(uint, unsigned int)
__KP_VECTORS(float, float)
__KP_WIDE_VECTORS(long, long)
__KP_WIDE_VECTORS(ulong, unsigned long)
__KP_WIDE_VECTORS(longlong, long long)
__KP_WIDE_VECTORS(ulonglong, unsigned long long)
__KP_WIDE_VECTORS(double, double)

struct dim3 {
  unsigned int x, y, z;

  constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

// A 16-bit format's types. See format.h.

struct alignas(2) __KP_ONE_RAW {
  unsigned short x;
};

struct alignas(4) __KP_TWO_RAW {
  unsigned short x, y;
};

#define __KP_FROM(Source, to_float)                                                             \
  __KP_ONE(Source value) : __x(__KP_LIBRARY(float_to_, )(to_float(value), cudaRoundNearest)) {} \
  __KP_ONE& operator=(Source value) {                                                           \
    return *this = __KP_ONE(value);                                                             \
  }

#define __KP_TO_NARROW(Whole, lowest, highest)                            \
  operator Whole() const {                                                \
    return static_cast<Whole>(min(max(operator int(), lowest), highest)); \
  }

#define __KP_TO(Number)                                         \
  operator Number() const {                                     \
    return static_cast<Number>(__KP_LIBRARY(, _to_float)(__x)); \
  }

struct alignas(2) __KP_ONE {
  __KP_ONE() = default;
  constexpr __KP_ONE(const __KP_ONE_RAW& raw) : __x(raw.x) {}
  constexpr operator __KP_ONE_RAW() const { return {__x}; }
  operator __KP_ONE_RAW() const volatile { return {__x}; }

  __KP_ONE& operator=(const __KP_ONE_RAW& raw) {
    __x = raw.x;
    return *this;
  }

  volatile __KP_ONE& operator=(const volatile __KP_ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }

  volatile __KP_ONE& operator=(const __KP_ONE_RAW& raw) volatile {
    __x = raw.x;
    return *this;
  }

#ifdef __KP_FROM_HALF
  explicit __KP_ONE(__half value)
      : __x(__KP_LIBRARY(float_to_, )(__half2float(value), cudaRoundNearest)) {}
#else
  explicit __KP_ONE(__nv_bfloat16 value);  // cuda_bf16.h defines it.
#endif

#ifdef __KP_WITH_CONVERSIONS
  // clang-format off
  __KP_FROM(float, float)
  __KP_FROM(double, __kp_double_to_odd)
  __KP_FROM(short, float)
  __KP_FROM(unsigned short, float)
  __KP_FROM(int, __kp_signed_to_odd)
  __KP_FROM(unsigned, __kp_signed_to_odd)
  __KP_FROM(long, __kp_signed_to_odd)
  __KP_FROM(unsigned long, __kp_unsigned_to_odd)
  __KP_FROM(long long, __kp_signed_to_odd)
  __KP_FROM(unsigned long long, __kp_unsigned_to_odd)

  __KP_TO(float)
  __KP_TO(int)
  __KP_TO(unsigned)
  __KP_TO(long)
  __KP_TO(unsigned long)
  __KP_TO(long long)
  __KP_TO(unsigned long long)
  __KP_TO_NARROW(char, -128, 127)
  __KP_TO_NARROW(signed char, -128, 127)
  __KP_TO_NARROW(unsigned char, 0, 255)
  __KP_TO_NARROW(short, -32768, 32767)
  __KP_TO_NARROW(unsigned short, 0, 65535)
  constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  // clang-format on
#endif

 protected:
  unsigned short __x;
};

struct alignas(4) __KP_TWO {
  __KP_ONE x, y;

  __KP_TWO() = default;
  constexpr __KP_TWO(const __KP_ONE& low, const __KP_ONE& high) : x(low), y(high) {}
  constexpr __KP_TWO(const __KP_TWO_RAW& raw) : x(__KP_ONE_RAW{raw.x}), y(__KP_ONE_RAW{raw.y}) {}
  constexpr operator __KP_TWO_RAW() const { return {__KP_ONE_RAW(x).x, __KP_ONE_RAW(y).x}; }
};

#undef __KP_FROM
#undef __KP_TO
#undef __KP_TO_NARROW

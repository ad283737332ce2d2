// The parts of standard C++ that NVRTC provides without an #include. They must agree with the
// machine's own standard headers, which a source may include later.
#pragma once

#include <initializer_list>

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

#ifndef NULL
#define NULL __null
#endif

namespace __kp {

template <bool Condition, class Type = void>
struct EnableIf {};

template <class Type>
struct EnableIf<true, Type> {
  using type = Type;
};

template <bool Condition, class Type = void>
using If = typename EnableIf<Condition, Type>::type;

/// `Type`, for a parameter that takes no part in deduction.
template <class Type>
using Exactly = If<true, Type>;

}  // namespace __kp

// The attribute makes these overloads of the standard library's, not second definitions.
namespace std {

template <class Value>
__attribute__((enable_if(true, ""))) constexpr __remove_reference_t(Value)&& move(
    Value&& value) noexcept {
  return static_cast<__remove_reference_t(Value)&&>(value);
}

template <class Value, class Argument>
__attribute__((enable_if(true, ""))) constexpr __kp::If<!__is_void(Argument), Value&&> forward(
    Argument&& value) noexcept {
  return static_cast<Value&&>(value);
}

}  // namespace std

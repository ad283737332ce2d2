// Shorthand for rows of one PTX instruction, and the inputs that they use.
#pragma once

#include "rows.cuh"

#define PTX(Result, constraint, text, ...)                     \
  {                                                            \
    Result result;                                             \
    asm volatile(text : "=" constraint(result) : __VA_ARGS__); \
    ROW(result);                                               \
  }

#define TO_WORD(text, ...) PTX(u32, "r", text, __VA_ARGS__)
#define TO_LONG(text, ...) PTX(u64, "l", text, __VA_ARGS__)
#define TO_SHORT(text, ...) PTX(u16, "h", text, __VA_ARGS__)
#define TO_FLOAT(text, ...) PTX(float, "f", text, __VA_ARGS__)
#define TO_DOUBLE(text, ...) PTX(double, "d", text, __VA_ARGS__)

#define WORDS(text) TO_WORD(text, "r"(a), "r"(b), "r"(c))
#define WORD_1(name) WORDS(name " %0, %1;")
#define WORD_2(name) WORDS(name " %0, %1, %2;")
#define WORD_3(name) WORDS(name " %0, %1, %2, %3;")
#define LONG_2(name) TO_LONG(name " %0, %1, %2;", "l"(p), "l"(q))
#define FLOAT_1(name) TO_FLOAT(name " %0, %1;", "f"(x))
#define FLOAT_2(name) TO_FLOAT(name " %0, %1, %2;", "f"(x), "f"(y))

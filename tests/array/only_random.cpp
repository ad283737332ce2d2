// A program that uses one part of the arrays. test_shipping.py looks at what it carries.

#include <cstdio>

#include "kernelpack/random.hpp"

int main() {
  std::printf("%x\n", kp::random::Philox(kp::Device::cpu(), 0).bits(1).item<unsigned>());
}

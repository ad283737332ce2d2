#include <cstdio>
#include <kernelpack/runtime.hpp>

#include "answers.kpk.hpp"

int main() {
  const kp::Device device = kp::Device::cpu();
  kp::Buffer<int> out(device, 1);
  kp::embedded::answers().kernel("answer", device).launch({}, out);
  std::printf("%d\n", out.to_vector().front());
}

// Opens a pack, runs one block of saxpy, and exits with 0 if the result is right.

#include <kernelpack/runtime.hpp>
#include <vector>

int main(int /*count*/, char** words) {
  const auto pack = kp::Pack::open(words[1]);
  const auto device = kp::Device::parse(words[2]);
  const kp::Buffer x(device, std::vector(256, 3.F));
  kp::Buffer y(device, std::vector(256, 1.F));
  pack.kernel("saxpy", device).launch({.block = 256}, 256, 2.F, x, y);
  return y.to_vector().back() == 7 ? 0 : 1;
}

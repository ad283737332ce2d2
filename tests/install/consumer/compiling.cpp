#include <cstdio>
#include <kernelpack/compiler.hpp>

int main() {
  const kp::Module module = kp::define_module("m", kp::Source{"__global__ void k(float* x) {}"});
  for (const kp::Target target : kp::Target::parse_list("sm_90,cpu")) {
    std::puts(module.image(target).kernel("k").declaration().c_str());
  }
}

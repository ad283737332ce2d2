// An ordinary user of NVRTC and nvJitLink. It prints a digest of the code that it gets.

#include <nvJitLink.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void check(int status) {
  if (status != 0) {
    std::exit(EXIT_FAILURE);
  }
}

}  // namespace

int main() {
  const char* source = "template <class T> __global__ void scale(T* x) { *x *= 2; }";
  const char* compile_option = "-arch=compute_80";
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr));
  check(nvrtcAddNameExpression(program, "scale<float>"));
  check(nvrtcCompileProgram(program, 1, &compile_option));
  const char* kernel = nullptr;
  check(nvrtcGetLoweredName(program, "scale<float>", &kernel));
  std::size_t size = 0;
  check(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  check(nvrtcGetPTX(program, ptx.data()));

  const char* link_option = "-arch=sm_80";
  nvJitLinkHandle link = nullptr;
  check(nvJitLinkCreate(&link, 1, &link_option));
  check(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx.data(), ptx.size(), "scale"));
  check(nvJitLinkComplete(link));
  check(nvJitLinkGetLinkedCubinSize(link, &size));
  std::string cubin(size, '\0');
  check(nvJitLinkGetLinkedCubin(link, cubin.data()));

  std::printf("%s %zu %zx\n", kernel, cubin.size(), std::hash<std::string>()(cubin));
  check(nvJitLinkDestroy(&link));
  check(nvrtcDestroyProgram(&program));
}

// What first_result does on a GPU, with nothing but the driver and a cubin.

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>

namespace {

void* driver_library = nullptr;

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (reinterpret_cast<int (*)(Arguments...)>(dlsym(driver_library, name))(arguments...) != 0) {
    std::exit(2);
  }
}

void* upload(float value) {
  float values[256];
  for (float& element : values) {
    element = value;
  }
  void* memory = nullptr;
  call("cuMemAlloc_v2", &memory, sizeof values);
  call("cuMemcpyHtoD_v2", memory, +values, sizeof values);
  return memory;
}

}  // namespace

int main(int /*count*/, char** words) {
  driver_library = dlopen("libcuda.so.1", RTLD_LAZY);
  void* context = nullptr;
  void* module = nullptr;
  void* saxpy = nullptr;
  call("cuInit", 0);
  call("cuDevicePrimaryCtxRetain", &context, 0);
  call("cuCtxSetCurrent", context);
  call("cuModuleLoad", &module, words[1]);
  call("cuModuleGetFunction", &saxpy, module, "saxpy");
  int n = 256;
  float a = 2;
  void* x = upload(3);
  void* y = upload(1);
  void* arguments[] = {&n, &a, &x, &y};
  call("cuLaunchKernel", saxpy, 1, 1, 1, 256, 1, 1, 0, nullptr, +arguments, nullptr);
  float result[256];
  call("cuMemcpyDtoH_v2", +result, y, sizeof result);
  return result[255] == 7 ? 0 : 1;
}

// A driver with one GPU of capability 9.0, which answers a cubin with CUBIN_RESULT and PTX with
// PTX_RESULT, from the environment. It runs nothing.

#include <stdlib.h>
#include <string.h>

int cuDriverGetVersion(int* version) {
  *version = 12020;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { capability_major = 75 };
  *value = attribute == capability_major && device == 0 ? 9 : 0;
  return 0;
}

int cuModuleLoadDataEx(void** module, const char* image) {
  *module = NULL;
  return atoi(getenv(strncmp(image, "\177ELF", 4) == 0 ? "CUBIN_RESULT" : "PTX_RESULT"));
}

int cuGetErrorName(void) {
  return 1;
}

// The least that any C++ program could do with a CPU image: it loads the library, and runs nothing.

#include <dlfcn.h>

#include <iostream>

int main(int /*count*/, char** words) {
  if (dlopen(words[1], RTLD_NOW) == nullptr) {
    std::cerr << dlerror() << '\n';
    return 1;
  }
}

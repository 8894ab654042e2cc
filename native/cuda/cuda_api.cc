#include "cuda_api.h"

#include <dlfcn.h>

#include <string>

namespace broadhead::cuda {

const Driver& driver() {
  static const Driver loaded = [] {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) throw std::runtime_error(std::string("no NVIDIA driver: ") + dlerror());
    Driver calls;
#define BROADHEAD_FIND(name, symbol, parameters)                               \
  calls.name = reinterpret_cast<decltype(calls.name)>(dlsym(library, symbol)); \
  if (!calls.name) throw std::runtime_error("the NVIDIA driver is too old: it lacks " symbol);
    BROADHEAD_CUDA_CALLS(BROADHEAD_FIND)
#undef BROADHEAD_FIND
    return calls;
  }();
  return loaded;
}

void Check(Status status, const char* doing) {
  if (status == 0) return;
  const char* text = nullptr;
  driver().GetErrorString(status, &text);
  throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + (text ? text : "unknown error") + " (" +
                           std::to_string(status) + ")");
}

}  // namespace broadhead::cuda

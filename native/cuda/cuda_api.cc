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
  if (!calls.name) throw DriverError(0, "the NVIDIA driver is too old: it lacks " symbol);
    BROADHEAD_CUDA_CALLS(BROADHEAD_FIND)
#undef BROADHEAD_FIND
    return calls;
  }();
  return loaded;
}

static const char* RemedyFor(Status status) {
  switch (status) {
    case 702:  // The launch timed out.
      return ". A GPU that drives a display stops kernels that run for long";
    case 802:  // The system is not ready.
      return ". Start the service nvidia-fabricmanager";
    case 803:  // The driver's library and its kernel module differ.
    case 804:
      return ". The NVIDIA driver's library does not match its kernel module, which is usual after an update. Restart "
             "the machine, or take CUDA's compat folder off LD_LIBRARY_PATH";
    case 999:  // Unknown.
      return ". If the machine has been suspended, reload the kernel module nvidia_uvm";
    default:
      return "";
  }
}

void Check(Status status, const char* doing) {
  if (status == 0) return;
  const char* text = nullptr;
  driver().GetErrorString(status, &text);
  throw DriverError(status, std::string("CUDA failed while ") + doing + ": " + (text ? text : "unknown error") + " (" +
                                std::to_string(status) + ")" + RemedyFor(status));
}

}  // namespace broadhead::cuda

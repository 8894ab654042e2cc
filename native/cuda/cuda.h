// GPU memory as JavaScript holds it, and the one stream that orders all work on it.
#pragma once

#include <memory>

#include "../addon.h"
#include "cuda_api.h"

namespace broadhead::cuda {

// Like Span: a range on the GPU, and a share in what keeps it valid.
struct DeviceSpan {
  std::shared_ptr<void> owner;
  Address address = 0;
  size_t size = 0;
};

Napi::Value DeviceSpanToHandle(Napi::Env env, DeviceSpan span);
DeviceSpan& HandleToDeviceSpan(const Napi::Value& handle);

// Call it before another process is given the memory.
void NoteShared(Address address);

// Starts the GPU on first use, and makes its context current on the calling thread.
Handle Stream();

}  // namespace broadhead::cuda

// Card memory that crosses to and from Python.
#include <algorithm>

#include "../c_data/c_data.h"
#include "../cuda/cuda.h"
#include "../memory/host_memory.h"

namespace broadhead {
namespace {

using namespace cuda;
using Info = const Napi::CallbackInfo&;

constexpr int kPointerMemoryType = 2;
constexpr unsigned kMemoryOnHost = 1;
constexpr size_t kIpcHandleSize = 64;

// borrow(owner, address, size): a producer's card memory, or undefined if the address is the host's.
Napi::Value Borrow(Info info) {
  const Address address = ToSize(info[1]);
  unsigned type;
  Stream();
  if (driver().PointerGetAttribute(&type, kPointerMemoryType, address) != 0 || type == kMemoryOnHost) {
    return info.Env().Undefined();
  }
  // The producer may reuse the memory as soon as it has it back, so our queued kernels finish first.
  std::shared_ptr<void> share(nullptr, [owner = HandleToSpan(info[0]).owner](void*) {
    QueueRelease([owner] { driver().StreamSynchronize(Stream()); });
  });
  return DeviceSpanToHandle(info.Env(), {std::move(share), address, ToSize(info[2])});
}

// share(memory, size): another share in its first bytes.
Napi::Value Share(Info info) {
  const DeviceSpan& span = HandleToDeviceSpan(info[0]);
  return DeviceSpanToHandle(info.Env(), {span.owner, span.address, std::min(span.size, ToSize(info[1]))});
}

// offer(memory): the handle by which another process opens its allocation, and where in that it starts.
Napi::Value Offer(Info info) {
  const Address address = HandleToDeviceSpan(info[0]).address;
  auto handle = Napi::Buffer<uint8_t>::New(info.Env(), kIpcHandleSize);
  Address base;
  size_t size;
  Stream();
  NoteShared(address);
  Check(driver().MemGetAddressRange(&base, &size, address), "sharing memory with Python");
  Check(driver().IpcGetMemHandle(handle.Data(), base), "sharing memory with Python");
  auto offered = Napi::Object::New(info.Env());
  offered["handle"] = handle;
  offered["offset"] = FromSize(info.Env(), address - base);
  return offered;
}

}  // namespace

Napi::Object PythonCardExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["borrow"] = Napi::Function::New(env, Borrow);
  exports["offer"] = Napi::Function::New(env, Offer);
  exports["share"] = Napi::Function::New(env, Share);
  exports["stream"] =
      Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), reinterpret_cast<uintptr_t>(Stream())); });
  return exports;
}

}  // namespace broadhead

// The cuda device: pooled GPU memory, staged transfers and launches, all in the order of one stream.
#include "cuda.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "cuda_memory.h"
#include "transfers.h"
#include "../memory/host_memory.h"

namespace broadhead {
namespace cuda {
namespace {

// The primary context, which PyTorch and CuPy use too, so their pointers and ours are interchangeable.
struct Card {
  int ordinal;
  Handle context;
  Handle stream;

  Card() {
    const Status status = driver().Init(0);
    if (status == kNoDevice || status == kStubLibrary) throw std::runtime_error("the NVIDIA driver sees no GPU");
    Check(status, "starting");
    Check(driver().DeviceGet(&ordinal, 0), "opening the first GPU");
    Check(driver().PrimaryCtxRetain(&context, ordinal), "opening the first GPU");
    Check(driver().CtxSetCurrent(context), "opening the first GPU");
    Check(driver().StreamCreate(&stream, kStreamNonBlocking), "creating a stream");
  }

  int Attribute(int which) const {
    int value;
    Check(driver().DeviceGetAttribute(&value, which, ordinal), "describing the GPU");
    return value;
  }
};

const Card& card() {
  static const Card opened;
  return opened;
}

SmallValues& small_values() {
  static SmallValues& values = (Stream(), *new SmallValues);
  return values;
}

// Never destroyed: a consumer may release a column while the process exits.
DevicePool& pool = *new DevicePool;
std::atomic<size_t> live_bytes{0};

using Info = const Napi::CallbackInfo&;

// The start of `length` bytes named by (handle, offset) arguments.
template <typename Range>
size_t OffsetWithin(Info info, size_t argument, const Range& range, size_t length) {
  const size_t offset = ToSize(info[argument + 1]);
  if (offset > range.size || length > range.size - offset) throw std::runtime_error("A transfer leaves its buffer");
  return offset;
}

Address OnCard(Info info, size_t argument, size_t length) {
  const DeviceSpan& span = HandleToDeviceSpan(info[argument]);
  return span.address + OffsetWithin(info, argument, span, length);
}

uint8_t* OnHost(Info info, size_t argument, size_t length) {
  const Span& span = HandleToSpan(info[argument]);
  return span.data + OffsetWithin(info, argument, span, length);
}

// open(mostBytes): describes the GPU, of whose memory the pool will take no more than that.
Napi::Value Open(Info info) {
  char name[256];
  size_t memory;
  int version;
  Check(driver().DeviceGetName(name, sizeof name, card().ordinal), "describing the GPU");
  Check(driver().DeviceTotalMem(&memory, card().ordinal), "describing the GPU");
  Check(driver().DriverGetVersion(&version), "describing the driver");
  memory = std::min(memory, ToSize(info[0]));
  pool.Limit(memory);
  PrepareTransfers();
  auto found = Napi::Object::New(info.Env());
  found["driver"] = version / 1000;
  found["name"] = Napi::String::New(info.Env(), name);
  found["memory"] = FromSize(info.Env(), memory);
  found["cache"] = card().Attribute(kL2CacheSize);
  found["multiprocessors"] = card().Attribute(kMultiprocessorCount);
  found["architecture"] = card().Attribute(kComputeCapabilityMajor) * 10 + card().Attribute(kComputeCapabilityMinor);
  return found;
}

// Starting the driver and making a context take up to a second. Whatever fails here fails again in `Open`.
std::future<void>& starting() {
  static auto* started = new std::future<void>(std::async(std::launch::async, [] {
    try {
      PrepareTransfers();
    } catch (const std::exception&) {
    }
  }));
  return *started;
}

// startsWithin(milliseconds): begins to start the GPU on another thread, and says whether that is over.
Napi::Value StartsWithin(Info info) {
  const std::chrono::milliseconds patience(info[0].As<Napi::Number>().Uint32Value());
  return Napi::Boolean::New(info.Env(), starting().wait_for(patience) == std::future_status::ready);
}

// allocate(emptyHandle, size): the address.
Napi::Value AllocateInto(Info info) {
  const size_t size = ToSize(info[1]);
  const size_t reserved = SizeClass(std::max<size_t>(size, 512));
  Stream();
  const Address slot = size <= SmallValues::kSlotSize ? small_values().Take() : 0;
  const Address address = slot ? slot : pool.Take(reserved);
  if (!address) throw Failure(info.Env(), "memory", "Out of GPU memory: " + std::to_string(size) + " bytes asked");
  live_bytes += size;
  std::shared_ptr<void> owner(nullptr, [=](void*) {
    live_bytes -= size;
    slot ? small_values().Give(slot) : pool.Give(address, reserved);
  });
  HandleToDeviceSpan(info[0]) = {std::move(owner), address, size};
  return FromSize(info.Env(), address);
}

void UploadRange(Info info) {
  const size_t length = ToSize(info[4]);
  Upload(OnCard(info, 0, length), OnHost(info, 2, length), length);
  small_values().Invalidate();
}

void Fetch(uint8_t* to, Address from, size_t size) {
  if (!small_values().Read(to, from, size)) Download(to, from, size);
}

void DownloadRange(Info info) {
  const size_t length = ToSize(info[4]);
  Fetch(OnHost(info, 0, length), OnCard(info, 2, length), length);
}

void Read(Info info) {
  auto into = info[2].As<Napi::Uint8Array>();
  Fetch(into.Data(), OnCard(info, 0, into.ByteLength()), into.ByteLength());
}

void Copy(Info info) {
  const size_t length = ToSize(info[4]);
  Check(driver().MemcpyDtoDAsync(OnCard(info, 0, length), OnCard(info, 2, length), length, Stream()), "copying");
  small_values().Invalidate();
}

void Fill(Info info) {
  const DeviceSpan& span = HandleToDeviceSpan(info[0]);
  const auto byte = static_cast<unsigned char>(info[1].As<Napi::Number>().Uint32Value());
  if (small_values().Holds(span.address, span.size, byte)) return;
  Check(driver().MemsetD8Async(span.address, byte, span.size, Stream()), "filling");
  small_values().Invalidate();
}

// Modules stay loaded for the life of the process, as their kernels stay in the compile cache.
Napi::Value LoadModule(Info info) {
  Handle module;
  Stream();
  Check(driver().ModuleLoadData(&module, info[0].As<Napi::Uint8Array>().Data()), "loading a kernel");
  return Napi::External<void>::New(info.Env(), module);
}

Napi::Value FindKernel(Info info) {
  Handle kernel;
  const std::string name = info[1].As<Napi::String>();
  Check(driver().ModuleGetFunction(&kernel, info[0].As<Napi::External<void>>().Data(), name.c_str()),
        "finding a kernel");
  return Napi::External<void>::New(info.Env(), kernel);
}

// launch(kernel, args, groups, threads)
void Launch(Info info) {
  void* parameters[] = {info[1].As<Napi::Uint32Array>().Data()};
  Check(driver().LaunchKernel(info[0].As<Napi::External<void>>().Data(), info[2].As<Napi::Number>().Uint32Value(), 1, 1,
                              info[3].As<Napi::Number>().Uint32Value(), 1, 1, 0, Stream(), parameters, nullptr),
        "launching a kernel");
  small_values().Invalidate();
}

// A function whose failures in the driver are errors of kind "device", or "memory" when the GPU is full.
template <typename Body>
Napi::Function Guarded(Napi::Env env, Body body) {
  return Napi::Function::New(env, [body](Info info) {
    try {
      return body(info);
    } catch (const DriverError& error) {
      throw Failure(info.Env(), error.status == kOutOfMemory ? "memory" : "device", error.what());
    }
  });
}

}  // namespace

Napi::Value DeviceSpanToHandle(Napi::Env env, DeviceSpan span) {
  return Napi::External<DeviceSpan>::New(env, new DeviceSpan(std::move(span)),
                                         [](Napi::BasicEnv, DeviceSpan* held) { delete held; });
}

DeviceSpan& HandleToDeviceSpan(const Napi::Value& handle) { return *handle.As<Napi::External<DeviceSpan>>().Data(); }

void NoteShared(Address address) { small_values().Share(address); }

Handle Stream() {
  Check(driver().CtxSetCurrent(card().context), "selecting the GPU");
  return card().stream;
}

}  // namespace cuda

Napi::Object CudaExports(Napi::Env env) {
  using namespace cuda;
  auto exports = Napi::Object::New(env);
  exports["open"] = Guarded(env, Open);
  exports["startsWithin"] = Napi::Function::New(env, StartsWithin);
  exports["allocate"] = Guarded(env, AllocateInto);
  exports["empty"] = Napi::Function::New(env, [](Info info) { return DeviceSpanToHandle(info.Env(), {}); });
  exports["upload"] = Guarded(env, UploadRange);
  exports["download"] = Guarded(env, DownloadRange);
  exports["read"] = Guarded(env, Read);
  exports["copy"] = Guarded(env, Copy);
  exports["fill"] = Guarded(env, Fill);
  exports["loadModule"] = Guarded(env, LoadModule);
  exports["findKernel"] = Guarded(env, FindKernel);
  exports["launch"] = Guarded(env, Launch);
  exports["address"] =
      Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), HandleToDeviceSpan(info[0]).address); });
  exports["free"] = Napi::Function::New(env, [](Info info) { HandleToDeviceSpan(info[0]) = {}; });
  exports["wait"] = Guarded(env, [](Info) { Check(driver().StreamSynchronize(Stream()), "running a kernel"); });
  exports["trim"] = Guarded(env, [](Info) { pool.Trim(); });
  exports["heldBytes"] = Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), pool.held()); });
  exports["liveBytes"] = Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), live_bytes); });
  return exports;
}

}  // namespace broadhead

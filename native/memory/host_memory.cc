#include "host_memory.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <vector>

#include "shared_arena.h"

namespace broadhead {
namespace {

// References to wrapped JavaScript memory. Any thread may drop one, but only its own thread may delete it.
class References {
 public:
  void Drop(napi_ref reference) {
    std::lock_guard lock(mutex_);
    dropped_.push_back(reference);
  }

  void Sweep(napi_env env) {
    std::lock_guard lock(mutex_);
    for (napi_ref reference : dropped_) napi_delete_reference(env, reference);
    dropped_.clear();
  }

 private:
  std::mutex mutex_;
  std::vector<napi_ref> dropped_;
};

thread_local auto references = std::make_shared<References>();

// allocate(handle, size): fills an empty handle, and returns the address.
Napi::Value AllocateInto(const Napi::CallbackInfo& info) {
  const size_t size = ToSize(info[1]);
  Span span = Allocate(size);
  if (!span.data) {
    const std::string what = SharedArena::Current() ? "shared memory (BROADHEAD_SHARED_MEMORY)" : "host memory";
    throw Failure(info.Env(), "memory", "Out of " + what + ": " + std::to_string(size) + " bytes asked");
  }
  const Span& held = HandleToSpan(info[0]) = std::move(span);
  return FromSize(info.Env(), reinterpret_cast<uintptr_t>(held.data));
}

Napi::Value MapFile(const Napi::CallbackInfo& info) {
  const size_t size = ToSize(info[1]);
  // Writable but private, since JavaScript's views cannot be made read-only.
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     info[0].As<Napi::Number>().Int32Value(), 0);
  if (pages == MAP_FAILED) throw Failure(info.Env(), "io", std::string("Cannot map the file: ") + std::strerror(errno));
  std::shared_ptr<void> owner(pages, [size](void* mapped) { munmap(mapped, size); });
  return SpanToHandle(info.Env(), {std::move(owner), static_cast<uint8_t*>(pages), size});
}

Napi::Value Wrap(const Napi::CallbackInfo& info) {
  auto bytes = info[0].As<Napi::Uint8Array>();
  references->Sweep(info.Env());
  napi_ref reference;
  NAPI_THROW_IF_FAILED(info.Env(), napi_create_reference(info.Env(), bytes, 1, &reference), {});
  std::shared_ptr<void> owner(reference, [home = references](napi_ref dropped) { home->Drop(dropped); });
  return SpanToHandle(info.Env(), {std::move(owner), bytes.Data(), bytes.ByteLength()});
}

// The part of a span named by (handle, offset, length) arguments.
Span Range(const Napi::CallbackInfo& info, size_t handle, size_t length) {
  const Span& whole = HandleToSpan(info[handle]);
  const size_t offset = ToSize(info[handle + 1]);
  if (offset > whole.size || length > whole.size - offset) {
    throw Failure(info.Env(), "invalid",
                  std::to_string(length) + " bytes at offset " + std::to_string(offset) + " lie outside a buffer of " +
                      std::to_string(whole.size));
  }
  return {whole.owner, whole.data + offset, length};
}

Napi::Value Slice(const Napi::CallbackInfo& info) { return SpanToHandle(info.Env(), Range(info, 0, ToSize(info[2]))); }

Napi::Value Lend(const Napi::CallbackInfo& info) {
  return FromSize(info.Env(), reinterpret_cast<uintptr_t>(new Span(HandleToSpan(info[0]))));
}

Napi::Value TakeLoan(const Napi::CallbackInfo& info) {
  const std::unique_ptr<Span> loan(reinterpret_cast<Span*>(ToSize(info[0])));
  return SpanToHandle(info.Env(), std::move(*loan));
}

Napi::Value Borrow(const Napi::CallbackInfo& info) {
  const Span range = Range(info, 0, ToSize(info[2]));
  return Napi::ArrayBuffer::New(info.Env(), range.data, range.size);
}

Napi::Value Share(const Napi::CallbackInfo& info) {
  auto* range = new Span(Range(info, 0, ToSize(info[2])));
  return Napi::ArrayBuffer::New(
      info.Env(), range->data, range->size, [](Napi::BasicEnv, void*, Span* kept) { delete kept; }, range);
}

void Read(const Napi::CallbackInfo& info) {
  auto into = info[2].As<Napi::Uint8Array>();
  const Span range = Range(info, 0, into.ByteLength());
  ParallelCopy(into.Data(), range.data, range.size);
}

void Write(const Napi::CallbackInfo& info) {
  auto from = info[2].As<Napi::Uint8Array>();
  ParallelCopy(Range(info, 0, from.ByteLength()).data, from.Data(), from.ByteLength());
}

void Copy(const Napi::CallbackInfo& info) {
  const size_t length = ToSize(info[4]);
  ParallelCopy(Range(info, 0, length).data, Range(info, 2, length).data, length);
}

void Fill(const Napi::CallbackInfo& info) {
  const Span& span = HandleToSpan(info[0]);
  ParallelFill(span.data, info[1].As<Napi::Number>().Int32Value(), span.size);
}

}  // namespace

Napi::Value SpanToHandle(Napi::Env env, Span span) {
  return Napi::External<Span>::New(env, new Span(std::move(span)), [](Napi::BasicEnv, Span* held) { delete held; });
}

Span& HandleToSpan(const Napi::Value& handle) { return *handle.As<Napi::External<Span>>().Data(); }

Napi::Object MemoryExports(Napi::Env env) {
  using Info = const Napi::CallbackInfo&;
  auto exports = Napi::Object::New(env);
  exports["allocate"] = Napi::Function::New(env, AllocateInto);
  exports["empty"] = Napi::Function::New(env, [](Info info) { return SpanToHandle(info.Env(), {}); });
  exports["mapFile"] = Napi::Function::New(env, MapFile);
  exports["wrap"] = Napi::Function::New(env, Wrap);
  exports["slice"] = Napi::Function::New(env, Slice);
  exports["lend"] = Napi::Function::New(env, Lend);
  exports["takeLoan"] = Napi::Function::New(env, TakeLoan);
  exports["borrow"] = Napi::Function::New(env, Borrow);
  exports["share"] = Napi::Function::New(env, Share);
  exports["read"] = Napi::Function::New(env, Read);
  exports["write"] = Napi::Function::New(env, Write);
  exports["copy"] = Napi::Function::New(env, Copy);
  exports["fill"] = Napi::Function::New(env, Fill);
  exports["address"] = Napi::Function::New(
      env, [](Info info) { return FromSize(info.Env(), reinterpret_cast<uintptr_t>(HandleToSpan(info[0]).data)); });
  exports["free"] = Napi::Function::New(env, [](Info info) { HandleToSpan(info[0]) = {}; });
  exports["detach"] = Napi::Function::New(env, [](Info info) { info[0].As<Napi::ArrayBuffer>().Detach(); });
  exports["liveBytes"] = Napi::Function::New(env, [](Info info) { return FromSize(info.Env(), LiveHostBytes()); });
  exports["sweep"] = Napi::Function::New(env, [](Info info) { references->Sweep(info.Env()); });
  exports["trim"] = Napi::Function::New(env, [](Info) { TrimHostPool(); });
  exports["limitPool"] = Napi::Function::New(env, [](Info info) { LimitHostPool(ToSize(info[0])); });
  return exports;
}

}  // namespace broadhead

// The cpu device: loads compiled kernels and runs their tasks on the thread pool.
#include <dlfcn.h>

#include "../addon.h"
#include "thread_pool.h"

namespace broadhead {
namespace {

using Kernel = void (*)(const void* args, uint32_t task, uint32_t tasks, uint32_t worker);

// Libraries stay loaded for the life of the process, as their kernels stay in the compile cache.
Napi::Value Load(const Napi::CallbackInfo& info) {
  void* library = dlopen(info[0].As<Napi::String>().Utf8Value().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* kernel = library ? dlsym(library, info[1].As<Napi::String>().Utf8Value().c_str()) : nullptr;
  if (!kernel) throw Failure(info.Env(), "device", dlerror());
  return Napi::External<void>::New(info.Env(), kernel);
}

// launch(kernel, args, tasks, stop): tasks that have not started are dropped once another thread sets stop[0].
void Launch(const Napi::CallbackInfo& info) {
  auto kernel = reinterpret_cast<Kernel>(info[0].As<Napi::External<void>>().Data());
  const void* args = info[1].As<Napi::Uint32Array>().Data();
  const uint32_t tasks = info[2].As<Napi::Number>().Uint32Value();
  const int32_t* stop = info[3].As<Napi::Int32Array>().Data();
  ParallelFor(tasks, [&](uint32_t task, uint32_t worker) {
    if (!__atomic_load_n(stop, __ATOMIC_RELAXED)) kernel(args, task, tasks, worker);
  });
}

}  // namespace

Napi::Object CpuExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["compiler"] = BROADHEAD_COMPILER;
  exports["threads"] = ThreadCount();
  exports["load"] = Napi::Function::New(env, Load);
  exports["launch"] = Napi::Function::New(env, Launch);
  return exports;
}

}  // namespace broadhead

// The cpu device: loads compiled kernels and runs their tasks on the thread pool.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <vector>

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

// One launch of a pass, as `pack` in cpu.ts lays it out: this header, the argument's words, and then its moves.
struct BlockLaunch {
  uint32_t words;
  uint32_t moves;
  uint32_t rows_word;
  uint32_t items_word;
};

struct Move {
  uint32_t word;
  uint32_t per_block[2];
  uint32_t per_worker;
};

// Returns where the next launch starts.
const uint32_t* RunOnBlock(Kernel kernel, const uint32_t* packed, uint64_t block, uint32_t rows, uint32_t worker) {
  const auto* launch = reinterpret_cast<const BlockLaunch*>(packed);
  const auto* given = reinterpret_cast<const uint32_t*>(launch + 1);
  const auto* move = reinterpret_cast<const Move*>(given + launch->words);
  alignas(16) uint32_t args[1024];
  std::copy_n(given, launch->words, args);
  for (const Move* end = move + launch->moves; move < end; move++) {
    uint64_t member;
    std::memcpy(&member, args + move->word, sizeof member);
    member += block * (uint64_t{move->per_block[1]} << 32 | move->per_block[0]) + uint64_t{worker} * move->per_worker;
    std::memcpy(args + move->word, &member, sizeof member);
  }
  args[launch->rows_word] = args[launch->items_word] = rows;
  kernel(args, 0, 1, worker);
  return reinterpret_cast<const uint32_t*>(move);
}

// launchInBlocks(kernels, packed, rows, blockRows, blocksPerTask, stop): each block goes through all the kernels on one
// thread, while its values are in that thread's cache.
void LaunchInBlocks(const Napi::CallbackInfo& info) {
  auto handles = info[0].As<Napi::Array>();
  std::vector<Kernel> kernels(handles.Length());
  for (uint32_t n = 0; n < kernels.size(); n++) {
    kernels[n] = reinterpret_cast<Kernel>(handles.Get(n).As<Napi::External<void>>().Data());
  }
  const uint32_t* packed = info[1].As<Napi::Uint32Array>().Data();
  const uint64_t rows = info[2].As<Napi::Number>().Uint32Value();
  const uint64_t block_rows = info[3].As<Napi::Number>().Uint32Value();
  const uint64_t per_task = info[4].As<Napi::Number>().Uint32Value();
  const int32_t* stop = info[5].As<Napi::Int32Array>().Data();
  const uint64_t blocks = std::max<uint64_t>(1, (rows + block_rows - 1) / block_rows);
  ParallelFor(static_cast<uint32_t>((blocks + per_task - 1) / per_task), [&](uint32_t task, uint32_t worker) {
    if (__atomic_load_n(stop, __ATOMIC_RELAXED)) return;
    for (uint64_t block = task * per_task; block < std::min(blocks, (task + 1) * per_task); block++) {
      const auto own_rows = static_cast<uint32_t>(std::min(block_rows, rows - block * block_rows));
      const uint32_t* next = packed;
      for (Kernel kernel : kernels) next = RunOnBlock(kernel, next, block, own_rows, worker);
    }
  });
}

}  // namespace

Napi::Object CpuExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["compiler"] = BROADHEAD_COMPILER;
  exports["threads"] = ThreadCount();
  exports["load"] = Napi::Function::New(env, Load);
  exports["launch"] = Napi::Function::New(env, Launch);
  exports["launchInBlocks"] = Napi::Function::New(env, LaunchInBlocks);
  return exports;
}

}  // namespace broadhead

// The metal device: pooled pages that the host and the GPU share, wrapped host memory, and compiled pipelines.
#include <algorithm>
#include <atomic>
#include <list>
#include <stdexcept>

#include "../memory/host_memory.h"
#include "metal_queue.h"
#include "../cpu/thread_pool.h"

namespace broadhead {
namespace metal {
namespace {

size_t RoundToPages(size_t size) { return (size + gpu().page_size - 1) / gpu().page_size * gpu().page_size; }

// Wrapping pages for the GPU costs a trip to the system's kernel, so freed blocks are kept with their buffers.
class BlockPool {
 public:
  // Null when there is no room.
  std::unique_ptr<Block> Take(size_t size) {
    {
      std::lock_guard lock(mutex_);
      auto found = std::find_if(idle_.begin(), idle_.end(), [&](auto& block) { return block->pages.size == size; });
      if (found != idle_.end()) {
        std::unique_ptr<Block> block = std::move(*found);
        idle_.erase(found);
        idle_bytes_ -= size;
        return block;
      }
    }
    auto block = std::make_unique<Block>(Block{AllocatePages(size)});
    if (block->pages.data) block->buffer = WrapPages(block->pages.data, size);
    return block->buffer.object ? std::move(block) : nullptr;
  }

  void Give(Block* block) {
    block->last_batch = 0;
    {
      std::lock_guard lock(mutex_);
      idle_bytes_ += block->pages.size;
      idle_.emplace_front(block);
    }
    Trim(gpu().memory / 8);
  }

  void Trim(size_t keep) {
    std::lock_guard lock(mutex_);
    for (; idle_bytes_ > keep || idle_.size() > kMostIdleBlocks; idle_.pop_back()) {
      idle_bytes_ -= idle_.back()->pages.size;
    }
  }

 private:
  static constexpr size_t kMostIdleBlocks = 1024;
  std::mutex mutex_;
  std::list<std::unique_ptr<Block>> idle_;  // most recently freed first
  size_t idle_bytes_ = 0;
};

// Never destroyed: work may complete, and a consumer may release a column, while the process exits.
BlockPool& pool = *new BlockPool;
Queue& queue = *new Queue;
std::atomic<size_t> live_bytes{0};

// Part of a block, as JavaScript holds it.
struct Range {
  std::shared_ptr<Block> block;
  Span bytes;  // its owner has a share in the block
};

using Info = const Napi::CallbackInfo&;

template <typename T>
Napi::Value ToHandle(Napi::Env env, T value) {
  return Napi::External<T>::New(env, new T(std::move(value)), [](Napi::BasicEnv, T* held) { delete held; });
}

Range& HeldRange(const Napi::Value& handle) { return *handle.As<Napi::External<Range>>().Data(); }

const Range& LiveRange(const Napi::Value& handle) {
  if (!HeldRange(handle).block) throw Failure(handle.Env(), "invalid", "This data has been disposed.");
  return HeldRange(handle);
}

Napi::Value Open(Info info) {
  auto found = Napi::Object::New(info.Env());
  found["name"] = gpu().name;
  found["system"] = gpu().system;
  found["memory"] = FromSize(info.Env(), gpu().memory);
  return found;
}

Napi::Value AllocateHandle(Info info) {
  const size_t size = ToSize(info[0]);
  const size_t reserved =
      std::min(RoundToPages(SizeClass(size)), gpu().largest_buffer / gpu().page_size * gpu().page_size);
  if (size > reserved) {
    throw Failure(
        info.Env(), "memory",
        "Metal's largest buffer holds " + std::to_string(reserved) + " bytes: " + std::to_string(size) + " asked");
  }
  std::unique_ptr<Block> taken = pool.Take(reserved);
  if (!taken) {
    queue.Wait();
    pool.Trim(0);
    TrimHostPool();
    taken = pool.Take(reserved);
  }
  if (!taken) throw Failure(info.Env(), "memory", "Out of GPU memory: " + std::to_string(size) + " bytes asked");
  std::shared_ptr<Block> block(taken.release(), [](Block* freed) { pool.Give(freed); });
  // The bytes count as live until the host drops them, though pending work may hold the block for longer.
  live_bytes += size;
  std::shared_ptr<void> owner(nullptr, [block, size](void*) { live_bytes -= size; });
  return ToHandle(info.Env(), Range{block, {std::move(owner), block->pages.data, size}});
}

// wrap(span): the pages that cover it, or undefined when Metal will not take them.
Napi::Value Wrap(Info info) {
  const Span& span = HandleToSpan(info[0]);
  const size_t lead = reinterpret_cast<uintptr_t>(span.data) % gpu().page_size;
  const Span pages{span.owner, span.data - lead, RoundToPages(lead + span.size)};
  if (span.size == 0 || pages.size > gpu().largest_buffer) return info.Env().Undefined();
  Buffer buffer = WrapPages(pages.data, pages.size);
  if (!buffer.object) return info.Env().Undefined();
  return ToHandle(info.Env(), Range{std::make_shared<Block>(Block{pages, std::move(buffer)}), span});
}

Napi::Value Address(Info info) {
  const auto& [block, bytes] = LiveRange(info[0]);
  const uint64_t address = block->buffer.address + (bytes.data - block->pages.data);
  if (address >> 52) throw std::runtime_error(gpu().name + " has addresses too large for a JavaScript number");
  return FromSize(info.Env(), address);
}

// compile(sources): on all cores. For each source its library, or the compiler's complaint as a string.
Napi::Value Compile(Info info) {
  auto sources = info[0].As<Napi::Array>();
  std::vector<std::string> texts;
  for (uint32_t i = 0; i < sources.Length(); i++) texts.push_back(sources.Get(i).As<Napi::String>());
  std::vector<Object> libraries(texts.size());
  ParallelFor(sources.Length(), [&](uint32_t i, uint32_t) {
    try {
      libraries[i] = CompileLibrary(texts[i]);
    } catch (const std::runtime_error& error) {
      texts[i] = error.what();
    }
  });
  auto results = Napi::Array::New(info.Env());
  for (uint32_t i = 0; i < texts.size(); i++) {
    results[i] = libraries[i] ? ToHandle(info.Env(), libraries[i]) : Napi::String::New(info.Env(), texts[i]);
  }
  return results;
}

const Object& HeldObject(const Napi::Value& handle) { return *handle.As<Napi::External<Object>>().Data(); }
uint32_t ToCount(const Napi::Value& value) { return value.As<Napi::Number>().Uint32Value(); }

// pipeline(library, symbol, threads)
Napi::Value Pipeline(Info info) {
  return ToHandle(info.Env(), MakePipeline(HeldObject(info[0]), info[1].As<Napi::String>(), ToCount(info[2])));
}

// launch(pipeline, args, argBytes, ranges, groups, threads)
void Launch(Info info) {
  auto ranges = info[3].As<Napi::Array>();
  std::vector<std::shared_ptr<Block>> blocks;
  for (uint32_t i = 0; i < ranges.Length(); i++) blocks.push_back(LiveRange(ranges.Get(i)).block);
  queue.Launch(HeldObject(info[0]), info[1].As<Napi::Uint32Array>().Data(), ToSize(info[2]), blocks, ToCount(info[4]),
               ToCount(info[5]));
}

// wait(range?): whether there was anything to wait for.
Napi::Value Wait(Info info) {
  return Napi::Boolean::New(info.Env(), queue.Wait(info[0].IsUndefined() ? nullptr : LiveRange(info[0]).block.get()));
}

// A function whose failures in Metal are errors of kind "device".
template <typename Body>
Napi::Function Guarded(Napi::Env env, Body body) {
  return Napi::Function::New(env, [body](Info info) {
    try {
      return body(info);
    } catch (const std::runtime_error& error) {
      throw Failure(info.Env(), "device", error.what());
    }
  });
}

}  // namespace
}  // namespace metal

Napi::Object MetalExports(Napi::Env env) {
  using namespace metal;
  auto exports = Napi::Object::New(env);
  exports["open"] = Guarded(env, Open);
  exports["allocate"] = Guarded(env, AllocateHandle);
  exports["wrap"] = Guarded(env, Wrap);
  exports["address"] = Guarded(env, Address);
  exports["compile"] = Guarded(env, Compile);
  exports["pipeline"] = Guarded(env, Pipeline);
  exports["launch"] = Guarded(env, Launch);
  exports["wait"] = Guarded(env, Wait);
  exports["submit"] = Guarded(env, [](Info) { queue.Submit(); });
  exports["isPending"] = Guarded(
      env, [](Info info) { return Napi::Boolean::New(info.Env(), queue.IsPending(*LiveRange(info[0]).block)); });
  exports["onHost"] = Guarded(env, [](Info info) { return SpanToHandle(info.Env(), LiveRange(info[0]).bytes); });
  exports["free"] = Guarded(env, [](Info info) { HeldRange(info[0]) = {}; });
  exports["liveBytes"] = Guarded(env, [](Info info) { return FromSize(info.Env(), live_bytes); });
  return exports;
}

}  // namespace broadhead

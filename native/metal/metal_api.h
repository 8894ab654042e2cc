// All that the metal device asks of Metal. metal_api.mm is the real one; a mock of it lets the rest run on any system.
// Everything here may be called from any thread, and throws std::runtime_error with Metal's own message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace broadhead::metal {

// A strong reference to an Objective-C object.
using Object = std::shared_ptr<void>;

struct Gpu {
  std::string name;
  std::string system;  // the version of macOS, which decides the compiler's
  size_t memory;       // what it can work on at once
  size_t largest_buffer;
  size_t page_size;
};

// Starts the GPU on first use.
const Gpu& gpu();

struct Buffer {
  Object object;  // null when Metal refuses
  uint64_t address = 0;
};

// Whole pages of host memory, where they lie. They must stay mapped while work on them is pending.
Buffer WrapPages(void* start, size_t size);

Object CompileLibrary(const std::string& source);

// Throws unless the kernel can run in threadgroups of `threads`, made of SIMD groups of 32.
Object MakePipeline(const Object& library, const std::string& symbol, uint32_t threads);

// A command buffer whose kernels run one after another. One thread at a time may use it.
struct Commands {
  Object buffer;
  Object encoder;
};

Commands BeginCommands();

// The threadgroups of a launch that one dispatch runs: `count` of them from `first` on, out of `total`.
struct GridPart {
  uint32_t first;
  uint32_t count;
  uint32_t total;
};

// `args` is copied. `reached` lists every buffer that the kernel may reach by address.
void Dispatch(const Commands& commands, const Object& pipeline, const void* args, size_t arg_bytes,
              const std::vector<const Buffer*>& reached, GridPart part, uint32_t threads);

// Returns at once. `done` is called on another thread, with an empty text or with what went wrong.
void Commit(const Commands& commands, std::function<void(const std::string& failure)> done);

}  // namespace broadhead::metal

// Stands in for native/metal/metal_api.mm, so that the rest of the metal device runs anywhere. Like Metal, it starts
// work only after a commit, on another thread, and lets a kernel reach only the buffers that its dispatch names. The
// kernels are the emulator's: the "source" of a library is the path of one that the emulator has compiled.
#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <stdexcept>
#include <thread>
#include <utility>

#include "../emulator/launch.h"
#include "metal_api.h"

namespace broadhead::metal {
namespace {

struct Kernel {
  void (*run)(void* launch, uint32_t, uint32_t, uint32_t);
};

struct Dispatched {
  Kernel kernel;
  std::string args;
  // Weak, unlike Metal's, so that a buffer released while work is pending shows.
  std::vector<std::weak_ptr<void>> reached;
  GridPart part;
};

using Batch = std::vector<Dispatched>;

std::string Run(const Dispatched& dispatched) {
  static uint32_t seed = 0;
  std::vector<char> storage(sizeof(EmulatorLaunch) + dispatched.reached.size() * sizeof(EmulatorUse));
  auto* launch = new (storage.data()) EmulatorLaunch{++seed, dispatched.part.total, 0, 0xa5};
  launch->first_group = dispatched.part.first;
  launch->part_groups = dispatched.part.count;
  std::memcpy(launch->args, dispatched.args.data(), dispatched.args.size());
  EmulatorUse* uses = launch->uses;
  size_t bytes = 0;
  for (const auto& reached : dispatched.reached) {
    const Object buffer = reached.lock();
    if (!buffer) return "a buffer was released while work on it was pending";
    uses[launch->use_count++] = *static_cast<EmulatorUse*>(buffer.get());
    bytes += uses[launch->use_count - 1].size;
  }
  const auto [first, count, total] = dispatched.part;
  if (count > 256 && bytes / total * count > 128 << 20) return "the watchdog ended a long dispatch";
  dispatched.kernel.run(launch, 0, 1, 0);
  return launch->failure;
}

}  // namespace

const Gpu& gpu() {
  static const Gpu& mock = *new Gpu{"Mock GPU", "0", size_t{1} << 30, size_t{256} << 20, size_t(getpagesize())};
  return mock;
}

Buffer WrapPages(void* start, size_t size) {
  const auto address = reinterpret_cast<uint64_t>(start);
  if (size == 0 || size > gpu().largest_buffer || (address | size) % gpu().page_size != 0) {
    throw std::runtime_error("Metal wraps only whole pages, up to its largest buffer");
  }
  return {std::make_shared<EmulatorUse>(EmulatorUse{static_cast<char*>(start), size}), address};
}

Object CompileLibrary(const std::string& source) {
  if (source.starts_with("#error")) throw std::runtime_error(source);
  return std::make_shared<std::string>(source);
}

Object MakePipeline(const Object& library, const std::string& symbol, uint32_t) {
  void* loaded = dlopen(static_cast<std::string*>(library.get())->c_str(), RTLD_NOW);
  void* run = loaded ? dlsym(loaded, symbol.c_str()) : nullptr;
  if (!run) throw std::runtime_error("The library has no kernel " + symbol);
  return std::make_shared<Kernel>(Kernel{reinterpret_cast<decltype(Kernel::run)>(run)});
}

Commands BeginCommands() { return {std::make_shared<Batch>()}; }

void Dispatch(const Commands& commands, const Object& pipeline, const void* args, size_t arg_bytes,
              const std::vector<const Buffer*>& reached, GridPart part, uint32_t) {
  if (part.count == 0 || arg_bytes == 0 || arg_bytes >= 4096) throw std::runtime_error("Metal refuses this dispatch");
  Dispatched dispatched{*static_cast<Kernel*>(pipeline.get()), {static_cast<const char*>(args), arg_bytes}, {}, part};
  for (const Buffer* buffer : reached) dispatched.reached.push_back(buffer->object);
  static_cast<Batch*>(commands.buffer.get())->push_back(std::move(dispatched));
}

void Commit(const Commands& commands, std::function<void(const std::string& failure)> done) {
  static auto& last = *new std::future<void>;
  std::promise<void> finished;
  std::future<void> before = std::exchange(last, finished.get_future());
  std::thread([before = std::move(before), finished = std::move(finished), batch = commands.buffer, done]() mutable {
    if (before.valid()) before.wait();
    std::string failure;
    for (const Dispatched& dispatched : *static_cast<Batch*>(batch.get())) {
      if (failure.empty()) failure = Run(dispatched);
    }
    done(failure);
    finished.set_value();
  }).detach();
}

}  // namespace broadhead::metal

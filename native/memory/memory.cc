#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>

#include "shared_arena.h"
#include "../cpu/thread_pool.h"

namespace broadhead {
namespace {

constexpr size_t kAlignment = 64;
// From here up, size classes are multiples of Apple silicon's 16 KiB page.
constexpr size_t kSmallestMapping = 128 << 10;

// Size classes and the pool would hide overruns and stale pointers from AddressSanitizer.
#ifdef BROADHEAD_SANITIZE
constexpr bool kExactBlocks = true;
#else
constexpr bool kExactBlocks = false;
#endif

// The arena, if the block came from it.
SharedArena* ArenaOf(const uint8_t* data) {
  SharedArena* arena = SharedArena::Current();
  return arena && arena->Holds(data) ? arena : nullptr;
}

uint8_t* TakeSmall(size_t size) {
  if (SharedArena* arena = SharedArena::Current()) return arena->TakeSmall(size);
  void* data;
  return posix_memalign(&data, kAlignment, size) == 0 ? static_cast<uint8_t*>(data) : nullptr;
}

void GiveSmall(uint8_t* data, size_t size) {
  SharedArena* arena = ArenaOf(data);
  arena ? arena->GiveSmall(data, size) : std::free(data);
}

void UnmapPages(uint8_t* data, size_t size) {
  if (SharedArena* arena = ArenaOf(data)) return arena->GivePages(data, size);
  munmap(data, size);
}

uint8_t* MapPages(size_t size) {
  if (SharedArena* arena = SharedArena::Current()) return arena->TakePages(size);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(pages, size, MADV_HUGEPAGE);
#endif
  return static_cast<uint8_t*>(pages);
}

// Faulting in fresh pages costs more than most kernels do, so freed mappings are kept, up to a limit. A query seldom
// asks for the sizes that the one before it freed, so idle blocks are cut to fit, and neighbours are merged again.
class PagePool {
 public:
  std::atomic<size_t> limit{0};

  uint8_t* Take(size_t size) {
    {
      std::lock_guard lock(mutex_);
      auto best = idle_.end();
      for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        if (block->size >= size && (best == idle_.end() || block->size < best->size)) best = block;
      }
      if (best != idle_.end()) {
        uint8_t* data = best->data;
        idle_bytes_ -= size;
        *best = {data + size, best->size - size};
        if (best->size == 0) idle_.erase(best);
        return data;
      }
    }
    if (uint8_t* data = MapPages(size)) return data;
    Trim(0);
    return MapPages(size);
  }

  void Give(uint8_t* data, size_t size) {
    // Once there is an arena, results must lie in it.
    if (SharedArena::Current() && !ArenaOf(data)) return UnmapPages(data, size);
    {
      std::lock_guard lock(mutex_);
      idle_bytes_ += size;
      Idle whole{data, size};
      idle_.remove_if([&](const Idle& block) {
        const bool touches = block.data + block.size == data || block.data == data + size;
        if (!touches || ArenaOf(block.data) != ArenaOf(data)) return false;
        whole = {std::min(whole.data, block.data), whole.size + block.size};
        return true;
      });
      idle_.push_front(whole);
    }
    Trim(limit);
  }

  void Trim(size_t keep) {
    std::lock_guard lock(mutex_);
    while (idle_bytes_ > keep || idle_.size() > kMostIdleBlocks) {
      Idle& oldest = idle_.back();
      const size_t excess = idle_bytes_ > keep ? (idle_bytes_ - keep + kSmallestMapping - 1) / kSmallestMapping : 0;
      const size_t size = excess ? std::min(oldest.size, excess * kSmallestMapping) : oldest.size;
      oldest.size -= size;
      idle_bytes_ -= size;
      UnmapPages(oldest.data + oldest.size, size);
      if (oldest.size == 0) idle_.pop_back();
    }
  }

 private:
  static constexpr size_t kMostIdleBlocks = 256;
  struct Idle {
    uint8_t* data;
    size_t size;
  };
  std::mutex mutex_;
  std::list<Idle> idle_;  // most recently freed first
  size_t idle_bytes_ = 0;
};

// Never destroyed: a consumer may release a column while the process exits.
PagePool& pool = *new PagePool;
std::atomic<size_t> live_bytes{0};

}  // namespace

size_t SizeClass(size_t size) {
  const size_t step = std::max(kAlignment, std::bit_floor(size) / 8);
  return std::max(step, (size + step - 1) / step * step);
}

Span Allocate(size_t size) {
  const bool exact = kExactBlocks && !SharedArena::Current();
  const size_t reserved = exact ? size : SizeClass(size);
  const bool mapped = !exact && reserved >= kSmallestMapping;
  auto* data = mapped ? pool.Take(reserved) : TakeSmall(reserved);
  if (!data) return {};
  live_bytes += size;
  auto release = [=](void*) {
    live_bytes -= size;
    mapped ? pool.Give(data, reserved) : GiveSmall(data, reserved);
  };
  return {std::shared_ptr<void>(data, release), data, size};
}

Span AllocatePages(size_t size) {
  uint8_t* data = pool.Take(size);
  if (!data) return {};
  return {std::shared_ptr<void>(data, [=](void*) { pool.Give(data, size); }), data, size};
}

size_t LiveHostBytes() { return live_bytes; }

void TrimHostPool() { pool.Trim(0); }

void LimitHostPool(size_t bytes) { pool.limit = bytes; }

template <typename Work>
static void InPieces(size_t size, Work work) {
  constexpr size_t kPiece = 512 << 10;
  ParallelFor(static_cast<uint32_t>((size + kPiece - 1) / kPiece), [&](uint32_t piece, uint32_t) {
    const size_t start = piece * kPiece;
    work(start, std::min(kPiece, size - start));
  });
}

void ParallelCopy(void* to, const void* from, size_t size) {
  InPieces(size, [=](size_t start, size_t length) {
    std::memcpy(static_cast<uint8_t*>(to) + start, static_cast<const uint8_t*>(from) + start, length);
  });
}

void ParallelFill(void* to, int byte, size_t size) {
  InPieces(size, [=](size_t start, size_t length) { std::memset(static_cast<uint8_t*>(to) + start, byte, length); });
}

}  // namespace broadhead

// Host memory: who owns it, and the pool it comes from. Everything here may be used from any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace broadhead {

// A range of host memory and a share in whatever keeps it valid: a pooled block, a producer's array, a mapping.
// The last share can be dropped on any thread, and inside a garbage collection, so its deleter must not block.
struct Span {
  std::shared_ptr<void> owner;
  uint8_t* data = nullptr;
  size_t size = 0;
};

// Uninitialised memory, aligned to 64 bytes, and to a page when large. `data` is null when the system has none left.
Span Allocate(size_t size);

// Whole pages for a pool of another kind to manage, so they do not count as live. `size` is a multiple of the page.
Span AllocatePages(size_t size);

// The size that a pool really reserves for a request: at most an eighth more, so that freed blocks fit later requests.
size_t SizeClass(size_t size);

// Bytes handed out by Allocate and not yet dropped.
size_t LiveHostBytes();

// Gives the pool's idle blocks back to the system.
void TrimHostPool();

// The most bytes that the pool keeps idle.
void LimitHostPool(size_t bytes);

// memcpy, on all cores when the range is large.
void ParallelCopy(void* to, const void* from, size_t size);
void ParallelFill(void* to, int byte, size_t size);

}  // namespace broadhead

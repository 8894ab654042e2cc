// The memory of the shared-memory link: one sparse file without a name, which the engine and its Python peers each map
// whole. A buffer then crosses as an offset, and the system frees the file with the last process that holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace broadhead {

class SharedArena {
 public:
  // Makes the process's arena, unless it has one. Throws std::runtime_error.
  static SharedArena& Open(size_t size);
  // Null until it is opened. From then on Allocate takes all memory from it.
  static SharedArena* Current();

  // Whole pages, whose memory goes back to the system when they are given back. Null when the arena is full.
  uint8_t* TakePages(size_t size);
  void GivePages(uint8_t* data, size_t size);

  // Small blocks, cut from pages that the arena keeps. `size` is a size class.
  uint8_t* TakeSmall(size_t size);
  void GiveSmall(uint8_t* data, size_t size);

  bool Holds(const uint8_t* data) const { return data >= base && data < base + size; }

  const int descriptor;
  uint8_t* const base;
  const size_t size;

 private:
  SharedArena(int descriptor, uint8_t* base, size_t size);

  std::recursive_mutex mutex_;
  std::map<size_t, size_t> gaps_;  // size by offset
  std::unordered_map<size_t, std::vector<uint8_t*>> small_;
  uint8_t* slab_ = nullptr;
  size_t slab_left_ = 0;
};

}  // namespace broadhead

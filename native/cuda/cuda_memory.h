// Where GPU memory comes from. Only cuda.cc includes this.
#pragma once

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "cuda.h"
#include "../memory/memory.h"

namespace broadhead::cuda {

// A freed block can be reused at once: whatever still reads it is earlier in the stream than its next writer.
class DevicePool {
 public:
  // The pool will hold no more than this, in use and idle together.
  void Limit(size_t bytes) { limit_ = bytes; }

  // Zero when the GPU is full.
  Address Take(size_t size) {
    {
      std::lock_guard lock(mutex_);
      auto& idle = idle_[size];
      if (!idle.empty()) {
        const Address address = idle.back();
        idle.pop_back();
        return address;
      }
    }
    if (const Address address = Allocate(size)) return address;
    Trim();
    return Allocate(size);
  }

  void Give(Address address, size_t size) {
    std::lock_guard lock(mutex_);
    idle_[size].push_back(address);
  }

  // Gives the idle blocks back to the driver.
  void Trim() {
    Check(driver().StreamSynchronize(Stream()), "running a kernel");
    std::lock_guard lock(mutex_);
    for (auto& [size, idle] : idle_) {
      for (Address address : idle) driver().MemFree(address);
      held_ -= size * idle.size();
    }
    idle_.clear();
  }

  size_t held() const { return held_; }

 private:
  Address Allocate(size_t size) {
    if (held_ + size > limit_) return 0;
    Address address = 0;
    const Status status = driver().MemAlloc(&address, size);
    if (status == kOutOfMemory) return 0;
    Check(status, "allocating");
    held_ += size;
    return address;
  }

  std::mutex mutex_;
  std::unordered_map<size_t, std::vector<Address>> idle_;
  std::atomic<size_t> held_{0};
  std::atomic<size_t> limit_{SIZE_MAX};
};

// Totals, counts and fault words are read right after the kernels that write them, and each transfer costs about ten
// microseconds whatever its size. So they lie side by side, and the first read fetches them all.
class SmallValues {
 public:
  static constexpr size_t kSlotSize = 64;

  SmallValues() {
    Check(driver().MemAlloc(&base_, kSize), "allocating");
    Check(driver().MemAllocHost(&mirror_, kSize), "pinning host memory");
    Handle module;
    Check(driver().ModuleLoadData(&module, kMirrorKernel), "loading a kernel");
    Check(driver().ModuleGetFunction(&kernel_, module, "mirror"), "loading a kernel");
    for (size_t slot = 0; slot < kSize; slot += kSlotSize) idle_.push_back(base_ + slot);
  }

  // Zero when all slots are taken.
  Address Take() {
    std::lock_guard lock(mutex_);
    if (idle_.empty()) return 0;
    const Address address = idle_.back();
    idle_.pop_back();
    return address;
  }

  void Give(Address address) {
    std::lock_guard lock(mutex_);
    idle_.push_back(address);
    if (shared_[(address - base_) / kSlotSize]) Invalidate();
    shared_.reset((address - base_) / kSlotSize);
  }

  // Another process may write it from now on, which no mirror would see.
  void Share(Address address) {
    std::lock_guard lock(mutex_);
    if (address - base_ < kSize) shared_.set((address - base_) / kSlotSize);
  }

  // Call it after queueing anything that writes.
  void Invalidate() { fresh_ = false; }

  // Whether every byte is known to be `byte` already, as a fault word is after a call that raised nothing.
  bool Holds(Address address, size_t size, uint8_t byte) {
    if (address - base_ >= kSize) return false;
    std::lock_guard lock(mutex_);
    const uint8_t* seen = static_cast<uint8_t*>(mirror_) + (address - base_);
    return fresh_ && !shared_[(address - base_) / kSlotSize] &&
           std::all_of(seen, seen + size, [=](uint8_t each) { return each == byte; });
  }

  // False for memory that lies elsewhere.
  bool Read(uint8_t* to, Address from, size_t size) {
    if (from - base_ >= kSize) return false;
    std::lock_guard lock(mutex_);
    if (shared_[(from - base_) / kSlotSize]) return false;
    if (!fresh_.exchange(true)) {
      void* parameters[] = {&mirror_, &base_};
      Status status = driver().LaunchKernel(kernel_, 1, 1, 1, kSize / 16, 1, 1, 0, Stream(), parameters, nullptr);
      if (status == 0) status = driver().StreamSynchronize(Stream());
      if (status != 0) Invalidate();
      Check(status, "running a kernel or reading its result");
    }
    std::memcpy(to, static_cast<uint8_t*>(mirror_) + (from - base_), size);
    return true;
  }

 private:
  static constexpr size_t kSlots = 64;
  static constexpr size_t kSize = kSlots * kSlotSize;
  // Each thread copies 16 bytes to the host. A kernel follows a kernel sooner than the copy engine does.
  static constexpr const char* kMirrorKernel = R"(
    .version 7.0
    .target sm_70
    .address_size 64
    .visible .entry mirror(.param .u64 to, .param .u64 from) {
      .reg .u32 thread;
      .reg .u64 target, source, low, high;
      mov.u32 thread, %tid.x;
      ld.param.u64 target, [to];
      ld.param.u64 source, [from];
      mad.wide.u32 target, thread, 16, target;
      mad.wide.u32 source, thread, 16, source;
      ld.global.v2.u64 {low, high}, [source];
      st.global.v2.u64 [target], {low, high};
      ret;
    })";
  std::mutex mutex_;
  Address base_;
  void* mirror_;
  Handle kernel_;
  std::bitset<kSlots> shared_;
  std::vector<Address> idle_;
  std::atomic<bool> fresh_{false};
};

}  // namespace broadhead::cuda

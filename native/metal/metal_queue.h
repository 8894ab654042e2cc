// The metal device's one queue of work, and the memory that the work keeps alive.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "../memory/memory.h"
#include "metal_api.h"

namespace broadhead::metal {

// Whole pages that both the host and the GPU reach.
struct Block {
  Span pages;
  Buffer buffer;            // after the pages, so that it is released before them
  uint64_t last_batch = 0;  // the queue's, under its lock
};

// Gathers kernels into batches of one command buffer each. A batch has a share in every block that it uses, so none
// returns to a pool, or to its producer, while work on it is pending.
//
// When a batch fails, what it and the later ones wrote cannot be trusted. From then on the queue takes no work, and
// waiting for any of them throws.
class Queue {
 public:
  void Launch(const Object& pipeline, const void* args, size_t arg_bytes,
              const std::vector<std::shared_ptr<Block>>& blocks, uint32_t groups, uint32_t threads);

  // Hands the open batch to the GPU.
  void Submit();

  // Waits for the work on one block, or for all. Returns whether there was any.
  bool Wait(const Block* block = nullptr);

  bool IsPending(const Block& block);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void LaunchPart(const Object& pipeline, const void* args, size_t arg_bytes,
                  const std::vector<std::shared_ptr<Block>>& blocks, GridPart part, uint32_t threads);
  void SubmitOpen();
  void Finish(uint64_t batch, const std::string& failure);
  void Fail(uint64_t batch, const std::string& failure);
  void ThrowIfFailedBy(uint64_t batch) const;
  // Batches may complete out of order when they share no buffer.
  bool IsDoneThrough(uint64_t batch) const { return unfinished_.empty() || unfinished_.begin()->first > batch; }

  std::mutex mutex_;
  std::condition_variable finished_;
  std::map<uint64_t, std::vector<std::shared_ptr<Block>>> unfinished_;
  uint64_t newest_ = 0;
  Commands open_;  // the newest batch, until it is submitted
  size_t open_kernels_ = 0;
  size_t open_bytes_ = 0;
  uint64_t first_failed_ = UINT64_MAX;
  std::string failure_;
};

}  // namespace broadhead::metal

#include "metal_queue.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace broadhead::metal {
namespace {

// Small kernels share a command buffer, whose round trip costs more than they do. A large one goes at once: macOS ends
// a command buffer that holds the GPU for long.
constexpr size_t kMostKernels = 64;
constexpr size_t kMostBytes = 64 << 20;
// Pending work holds on to memory that the host has dropped, so the host may not run far ahead.
constexpr size_t kMostSubmitted = 4;
// So that macOS has no cause to end it, a launch over more memory than this is cut into dispatches, each in a command
// buffer of its own. No threadgroup waits for another, so the cuts change no result. Each part keeps enough
// threadgroups to fill a GPU.
constexpr size_t kMostDispatchBytes = 128 << 20;
constexpr size_t kFewestDispatchGroups = 128;

}  // namespace

void Queue::Launch(const Object& pipeline, const void* args, size_t arg_bytes,
                   const std::vector<std::shared_ptr<Block>>& blocks, uint32_t groups, uint32_t threads) {
  size_t bytes = 0;
  for (const auto& block : blocks) bytes += block->pages.size;
  const size_t parts = std::max<size_t>(1, std::min(bytes / kMostDispatchBytes + 1, groups / kFewestDispatchGroups));
  for (size_t part = 0; part < parts; part++) {
    const auto first = static_cast<uint32_t>(groups * part / parts);
    const auto end = static_cast<uint32_t>(groups * (part + 1) / parts);
    LaunchPart(pipeline, args, arg_bytes, blocks, GridPart{first, end - first, groups}, threads);
  }
}

void Queue::LaunchPart(const Object& pipeline, const void* args, size_t arg_bytes,
                       const std::vector<std::shared_ptr<Block>>& blocks, GridPart part, uint32_t threads) {
  Lock lock(mutex_);
  finished_.wait(lock, [&] { return open_.buffer || unfinished_.size() < kMostSubmitted; });
  ThrowIfFailedBy(newest_);
  if (!open_.buffer) {
    open_ = BeginCommands();
    newest_++;
    open_kernels_ = open_bytes_ = 0;
  }
  auto& held = unfinished_[newest_];
  std::vector<const Buffer*> reached;
  for (const auto& block : blocks) {
    if (std::exchange(block->last_batch, newest_) != newest_) held.push_back(block);
    reached.push_back(&block->buffer);
    open_bytes_ += block->pages.size;
  }
  Dispatch(open_, pipeline, args, arg_bytes, reached, part, threads);
  if (++open_kernels_ >= kMostKernels || open_bytes_ >= kMostBytes) SubmitOpen();
}

void Queue::Submit() {
  Lock lock(mutex_);
  SubmitOpen();
}

bool Queue::Wait(const Block* block) {
  Lock lock(mutex_);
  const uint64_t batch = block ? block->last_batch : newest_;
  const bool pending = !IsDoneThrough(batch);
  if (batch == newest_) SubmitOpen();
  finished_.wait(lock, [&] { return IsDoneThrough(batch); });
  ThrowIfFailedBy(batch);
  return pending;
}

bool Queue::IsPending(const Block& block) {
  Lock lock(mutex_);
  return !IsDoneThrough(block.last_batch) || block.last_batch >= first_failed_;
}

void Queue::SubmitOpen() {
  if (!open_.buffer) return;
  try {
    Commit(std::exchange(open_, {}), [this, batch = newest_](const std::string& failure) { Finish(batch, failure); });
  } catch (const std::runtime_error& error) {
    Fail(newest_, error.what());
    unfinished_.erase(newest_);
  }
}

void Queue::Finish(uint64_t batch, const std::string& failure) {
  Lock lock(mutex_);
  if (!failure.empty()) Fail(batch, failure);
  // The blocks go before any waiter wakes, so that the memory is free by the time a wait returns.
  unfinished_.erase(batch);
  finished_.notify_all();
}

void Queue::Fail(uint64_t batch, const std::string& failure) {
  if (batch > first_failed_) return;
  first_failed_ = batch;
  failure_ = failure;
}

void Queue::ThrowIfFailedBy(uint64_t batch) const {
  if (batch >= first_failed_) throw std::runtime_error("Work on the GPU failed: " + failure_);
}

}  // namespace broadhead::metal

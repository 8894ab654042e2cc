// The pages of one leaf column, from any number of row groups, on their way into memory.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "../memory/memory.h"
#include "background.h"
#include "chunk.h"

namespace broadhead::parquet {

// Its functions throw Fault. `stop` points to a flag that interrupts them.
class Loading : public Job, public std::enable_shared_from_this<Loading> {
 public:
  // Reads the pages' headers. No page may reach past `limit`.
  Loading(int descriptor, uint64_t limit, std::vector<Chunk> chunks, const int32_t* stop);

  const std::vector<Chunk>& chunks() const { return chunks_; }
  // The bytes that the pages take when decompressed.
  uint64_t size() const { return size_; }
  // The most that a thread reads from the file at once.
  uint64_t longest_read() const { return longest_read_; }
  // What will have been read from the file in the end.
  uint64_t bytes_read() const { return bytes_read_; }

  // Starts to decompress the pages into `memory`, end to end.
  void Start(Span memory);
  // Helps with the tasks that are left, and checks the pages against the footer.
  void Finish(const int32_t* stop);
  // Stops the work, and lets go of the file and the memory.
  void Close();

 private:
  // Pages of one chunk that lie side by side in the file, and are read with one call.
  struct Task {
    const Chunk* chunk;
    std::span<Page> pages;
    // Where the chunk goes in the memory.
    uint64_t base;
  };

  void AddTasks(Chunk& chunk);
  void Run(size_t task) override;

  // Keeps the fault of the earliest piece of work, so that the message does not depend on the order in which threads
  // ran.
  template <typename Work>
  void Guard(size_t number, Work work);
  void RaiseFault() const;

  std::optional<File> file_;
  std::vector<Chunk> chunks_;
  std::vector<Task> tasks_;
  Span memory_;
  uint64_t size_ = 0, longest_read_ = 0, bytes_read_ = 0;

  std::mutex fault_mutex_;
  std::atomic<size_t> faulty_{SIZE_MAX};
  Fault fault_{};
};

}  // namespace broadhead::parquet

// The pages of one leaf column, from any number of row groups and files, on their way into memory.
#pragma once

#include <optional>
#include <vector>

#include "../cuda/transfers.h"
#include "../memory/memory.h"
#include "background.h"
#include "chunk.h"

namespace broadhead::parquet {

// Reads the headers of the chunks' pages.
class Finding : public Job {
 public:
  explicit Finding(std::vector<Chunk> chunks) : chunks(std::move(chunks)) {}
  void Start();

  std::vector<Chunk> chunks;

 private:
  void Run(size_t task) override { FindPages(chunks[task]); }
};

// Its functions throw Fault. `stop` points to a flag that interrupts them.
class Loading : public Job {
 public:
  // Pages of one chunk that lie side by side in the file, and are read with one call.
  struct Stretch {
    const Chunk* chunk;
    std::span<Page> pages;
    // Where its first page lies among the decompressed pages, and where the stretch is loaded to.
    uint64_t start, loaded_start;
    uint64_t loaded_size;

    uint64_t offset() const { return pages.front().offset; }
    uint64_t stored_size() const { return pages.back().end() - offset(); }
  };

  // Starts to find the pages.
  explicit Loading(std::vector<Chunk> chunks);

  // Waits until they are found, and lays them out. With `is_packed`, they will be loaded as they are stored, for a GPU
  // to decompress, and may have no codec other than Snappy.
  void Measure(bool is_packed, const int32_t* stop);

  const std::vector<Chunk>& chunks() const { return finding_->chunks; }
  const std::vector<Stretch>& stretches() const { return stretches_; }
  bool is_packed() const { return is_packed_; }
  // The bytes that the pages take when decompressed, and as they are loaded.
  uint64_t size() const { return size_; }
  uint64_t loaded_size() const { return loaded_size_; }
  // The most that a thread reads from the file at once.
  uint64_t longest_read() const { return longest_read_; }
  // What will have been read from the file in the end.
  uint64_t bytes_read() const { return bytes_read_; }

  // Starts to load the pages into `memory`, end to end.
  void Start(Span memory);
  void Start(cuda::DeviceSpan memory);
  // Helps with the tasks that are left, and checks the pages against the footer.
  void Finish(const int32_t* stop);
  // Stops the work, and lets go of the files and the memory. Only then may a GPU's kernels read that.
  void Close();

 private:
  void AddStretches(Chunk& chunk);
  // A task has as many stretches as fit in `task_size` bytes, and at least one.
  void StartTasks(uint64_t task_size);
  void Run(size_t task) override;
  void Load(const Stretch& stretch, uint8_t* into);

  const std::shared_ptr<Finding> finding_;
  bool is_packed_ = false;
  std::vector<Stretch> stretches_;
  std::vector<std::span<const Stretch>> tasks_;
  Span memory_;
  std::optional<cuda::BackgroundUpload> upload_;
  uint64_t size_ = 0, loaded_size_ = 0, longest_read_ = 0, bytes_read_ = 0;
};

}  // namespace broadhead::parquet

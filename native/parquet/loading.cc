#include "loading.h"

#include <algorithm>

#include "../cpu/thread_pool.h"

namespace broadhead::parquet {
namespace {

// A task of this size stays in a core's cache from the file to the count of its levels.
constexpr uint64_t kTaskBytes = 256 << 10;
// Pages that are further apart than a long header are read separately.
constexpr uint64_t kWidestGap = 1024;
// Less than this is decompressed sooner than another thread wakes.
constexpr uint64_t kBytesPerHelper = 64 << 10;
// The same for the headers of so many chunks.
constexpr size_t kChunksPerShare = 8;
// A thread keeps a buffer of up to this size between tasks.
constexpr size_t kMostScratch = 4 << 20;

void CheckStop(const int32_t* stop) {
  if (__atomic_load_n(stop, __ATOMIC_RELAXED)) throw Fault{"interrupted", "The query was interrupted."};
}

}  // namespace

template <typename Work>
void Loading::Guard(size_t number, Work work) {
  const auto note = [&](Fault fault) {
    std::lock_guard lock(fault_mutex_);
    if (number >= faulty_) return;
    faulty_ = number;
    fault_ = std::move(fault);
  };
  try {
    if (number < faulty_) work();
  } catch (const Fault& fault) {
    note(fault);
  } catch (const std::bad_alloc&) {
    note({"memory", "there is too little memory for its pages"});
  }
}

void Loading::RaiseFault() const {
  if (faulty_ != SIZE_MAX) throw fault_;
}

Loading::Loading(int descriptor, uint64_t limit, std::vector<Chunk> chunks, const int32_t* stop)
    : file_(std::in_place, descriptor), chunks_(std::move(chunks)) {
  ParallelFor((chunks_.size() + kChunksPerShare - 1) / kChunksPerShare, [&](uint32_t share, uint32_t) {
    for (size_t i = share * kChunksPerShare; i < std::min((share + 1) * kChunksPerShare, chunks_.size()); i++) {
      Guard(i, [&] {
        CheckStop(stop);
        FindPages(*file_, limit, chunks_[i]);
      });
    }
  });
  RaiseFault();
  bytes_read_ = file_->bytes_read();
  for (Chunk& chunk : chunks_) AddTasks(chunk);
  task_count_ = tasks_.size();
}

void Loading::AddTasks(Chunk& chunk) {
  for (std::span<Page> left = chunk.pages; !left.empty();) {
    const auto follows = [&](const Page& page, const Page& before) {
      return page.offset - before.end() <= kWidestGap && page.start + page.header.size - left[0].start <= kTaskBytes;
    };
    size_t count = 1;
    while (count < left.size() && follows(left[count], left[count - 1])) count++;
    tasks_.push_back({&chunk, left.first(count), size_});
    const uint64_t stored_size = left[count - 1].end() - left[0].offset;
    longest_read_ = std::max(longest_read_, stored_size);
    bytes_read_ += stored_size;
    left = left.subspan(count);
  }
  size_ += chunk.size;
}

void Loading::Start(Span memory) {
  memory_ = std::move(memory);
  RunInBackground(shared_from_this(), std::min<uint64_t>(tasks_.size(), size_ / kBytesPerHelper));
}

void Loading::Run(size_t number) {
  Guard(number, [&] {
    const Task& task = tasks_[number];
    const uint64_t offset = task.pages.front().offset, size = task.pages.back().end() - offset;
    thread_local std::vector<uint8_t> kept;
    std::vector<uint8_t> own;
    std::vector<uint8_t>& scratch = size <= kMostScratch ? kept : own;
    if (scratch.size() < size) scratch.resize(size);
    const auto stored = std::span(scratch).first(size);
    file_->Read(offset, stored);
    for (Page& page : task.pages) {
      LoadPage(*task.chunk, page, stored.subspan(page.offset - offset, page.header.stored_size),
               memory_.data + task.base);
    }
  });
}

void Loading::Finish(const int32_t* stop) {
  do {
    CheckStop(stop);
  } while (RunOne());
  Wait();
  RaiseFault();
  for (const Chunk& chunk : chunks_) CheckRows(chunk);
}

void Loading::Close() {
  Withdraw();
  Wait();
  file_.reset();
  memory_ = {};
  // The handle may be collected only much later.
  tasks_ = std::vector<Task>();
  chunks_ = std::vector<Chunk>();
}

}  // namespace broadhead::parquet

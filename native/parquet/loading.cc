#include "loading.h"

#include <algorithm>

#include "../cpu/thread_pool.h"

namespace broadhead::parquet {
namespace {

// A stretch of this size stays in a core's cache from the file to the count of its levels.
constexpr uint64_t kStretchBytes = 256 << 10;
// Pages that are further apart than a long header are read separately.
constexpr uint64_t kWidestGap = 1024;
// Less than this is decompressed sooner than another thread wakes.
constexpr uint64_t kBytesPerHelper = 64 << 10;
// The same for the headers of so many chunks.
constexpr size_t kChunksPerHelper = 4;
// A thread keeps a buffer of up to this size between tasks.
constexpr size_t kMostScratch = 4 << 20;

}  // namespace

void Finding::Start() { Offer(chunks.size(), chunks.size() / kChunksPerHelper); }

Loading::Loading(std::vector<Chunk> chunks) : finding_(std::make_shared<Finding>(std::move(chunks))) {
  finding_->Start();
}

void Loading::Measure(bool is_packed, const int32_t* stop) {
  finding_->Join(stop);
  is_packed_ = is_packed;
  for (Chunk& chunk : finding_->chunks) AddStretches(chunk);
}

void Loading::AddStretches(Chunk& chunk) {
  bytes_read_ += chunk.header_bytes;
  for (std::span<Page> left = chunk.pages; !left.empty();) {
    const auto size_through = [&](const Page& page) { return page.start + page.header.size - left[0].start; };
    const auto follows = [&](const Page& page, const Page& before) {
      return page.offset - before.end() <= kWidestGap && size_through(page) <= kStretchBytes;
    };
    size_t count = 1;
    while (count < left.size() && follows(left[count], left[count - 1])) count++;
    Stretch& stretch = stretches_.emplace_back(Stretch{&chunk, left.first(count), size_, loaded_size_, 0});
    stretch.loaded_size = is_packed_ ? stretch.stored_size() : size_through(left[count - 1]);
    size_ += size_through(left[count - 1]);
    loaded_size_ += stretch.loaded_size;
    longest_read_ = std::max(longest_read_, stretch.stored_size());
    bytes_read_ += stretch.stored_size();
    left = left.subspan(count);
  }
}

void Loading::Start(Span memory) {
  memory_ = std::move(memory);
  StartTasks(0);
}

void Loading::Start(cuda::DeviceSpan memory) {
  try {
    upload_.emplace(std::move(memory));
  } catch (const cuda::DriverError& error) {
    throw Fault{"device", error.what()};
  }
  // The driver takes its calls one at a time, so tasks are as large as leaves work for every thread.
  StartTasks(std::min<uint64_t>(cuda::kStageSize, loaded_size_ / (2 * ThreadCount())));
}

void Loading::StartTasks(uint64_t task_size) {
  for (std::span<const Stretch> left = stretches_; !left.empty();) {
    size_t count = 1;
    for (uint64_t size = left[0].loaded_size; count < left.size(); count++) {
      size += left[count].loaded_size;
      if (size > task_size) break;
    }
    tasks_.push_back(left.first(count));
    left = left.subspan(count);
  }
  Offer(tasks_.size(), std::min<uint64_t>(tasks_.size(), loaded_size_ / kBytesPerHelper));
}

void Loading::Load(const Stretch& stretch, uint8_t* into) {
  const uint64_t size = stretch.stored_size();
  thread_local std::vector<uint8_t> kept;
  std::vector<uint8_t> own;
  std::vector<uint8_t>& scratch = size <= kMostScratch ? kept : own;
  if (!is_packed_ && scratch.size() < size) scratch.resize(size);
  const std::span<uint8_t> stored(is_packed_ ? into : scratch.data(), size);
  stretch.chunk->file->Read(stretch.offset(), stored);
  for (Page& page : stretch.pages) {
    const auto body = stored.subspan(page.offset - stretch.offset(), page.header.stored_size);
    if (is_packed_)
      InspectPage(*stretch.chunk, page, body);
    else
      LoadPage(*stretch.chunk, page, body, into + (page.start - stretch.pages[0].start));
  }
}

void Loading::Run(size_t number) {
  const std::span<const Stretch> task = tasks_[number];
  const uint64_t start = task.front().loaded_start;
  const auto write = [&](uint8_t* into) {
    for (const Stretch& stretch : task) Load(stretch, into + (stretch.loaded_start - start));
  };
  if (upload_)
    upload_->Send(start, task.back().loaded_start + task.back().loaded_size - start, write);
  else
    write(memory_.data + start);
}

void Loading::Finish(const int32_t* stop) {
  Join(stop);
  for (const Chunk& chunk : chunks()) CheckRows(chunk);
}

void Loading::Close() {
  for (Job* job : std::initializer_list<Job*>{finding_.get(), this}) {
    job->Withdraw();
    job->Wait();
  }
  memory_ = {};
  upload_.reset();
  // The handle may be collected only much later.
  tasks_ = decltype(tasks_)();
  stretches_ = std::vector<Stretch>();
  finding_->chunks = std::vector<Chunk>();
}

}  // namespace broadhead::parquet

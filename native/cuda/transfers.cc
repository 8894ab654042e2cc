#include "transfers.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <mutex>

#include "../cpu/thread_pool.h"
#include "../memory/memory.h"

namespace broadhead::cuda {
namespace {

// The driver puts smaller copies straight into the stream.
constexpr size_t kSmallestStaged = 64 << 10;
// Less than this is copied sooner than another thread's calls to the driver take.
constexpr size_t kSmallestPiece = 256 << 10;
// This many fill the bus.
constexpr size_t kMostStages = 32;

struct Stage {
  uint8_t* data;
  // It follows the last transfer that used the stage.
  Handle moved;
};

class Stages {
 public:
  Stages() {
    Stream();
    const size_t count = std::clamp<size_t>(2 * ThreadCount(), 4, kMostStages);
    void* pinned;
    Check(driver().MemAllocHost(&pinned, count * kStageSize), "pinning host memory");
    for (size_t i = 0; i < count; i++) {
      Stage& stage = idle_.emplace_back(Stage{static_cast<uint8_t*>(pinned) + i * kStageSize, nullptr});
      Check(driver().EventCreate(&stage.moved, kEventDisableTiming), "creating an event");
    }
    Check(driver().StreamCreate(&background, kStreamNonBlocking), "creating a stream");
    Check(driver().EventCreate(&reached_, kEventDisableTiming), "creating an event");
  }

  // Gives `work` the stage that has been idle for longest, once the bus is done with it.
  template <typename Work>
  void With(Work work) {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !idle_.empty(); });
    const Loan loan{*this, idle_.front()};
    idle_.pop_front();
    lock.unlock();
    Stream();
    Check(driver().EventSynchronize(loan.stage.moved), "running a kernel or moving data");
    work(loan.stage);
  }

  // What is queued in `later` from now on starts after all that has been queued in `earlier`.
  void Order(Handle earlier, Handle later) {
    std::lock_guard lock(order_mutex_);
    Check(driver().EventRecord(reached_, earlier), "uploading");
    Check(driver().StreamWaitEvent(later, reached_, 0), "uploading");
  }

  // The stream of background uploads.
  Handle background;

 private:
  struct Loan {
    Stages& owner;
    Stage stage;

    ~Loan() {
      std::lock_guard lock(owner.mutex_);
      owner.idle_.push_back(stage);
      owner.returned_.notify_one();
    }
  };

  std::mutex mutex_, order_mutex_;
  std::condition_variable returned_;
  std::deque<Stage> idle_;
  Handle reached_;
};

// Never destroyed: a background thread may use it while the process exits.
Stages& stages() {
  static Stages& pinned = *new Stages;
  return pinned;
}

template <typename Write>
void SendPiece(Handle stream, Address to, size_t size, Write write) {
  stages().With([&](const Stage& stage) {
    write(stage.data);
    Check(driver().MemcpyHtoDAsync(to, stage.data, size, stream), "uploading");
    Check(driver().EventRecord(stage.moved, stream), "uploading");
  });
}

// Calls `move(start, length)` on all cores, for pieces that fit a stage.
template <typename Move>
void InPieces(size_t size, Move move) {
  const size_t piece = std::clamp(size / ThreadCount() / 4096 * 4096, kSmallestPiece, kStageSize);
  std::mutex mutex;
  std::exception_ptr failure;
  ParallelFor(static_cast<uint32_t>((size + piece - 1) / piece), [&](uint32_t number, uint32_t) {
    try {
      move(number * piece, std::min(piece, size - number * piece));
    } catch (const std::exception&) {
      std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void PrepareTransfers() { stages(); }

void Upload(Address to, const uint8_t* from, size_t size) {
  const Handle stream = Stream();
  if (size <= kSmallestStaged) return Check(driver().MemcpyHtoDAsync(to, from, size, stream), "uploading");
  InPieces(size, [=](size_t start, size_t length) {
    SendPiece(stream, to + start, length, [=](uint8_t* stage) { std::memcpy(stage, from + start, length); });
  });
}

void Download(uint8_t* to, Address from, size_t size) {
  const Handle stream = Stream();
  InPieces(size, [=](size_t start, size_t length) {
    stages().With([=](const Stage& stage) {
      Check(driver().MemcpyDtoHAsync(stage.data, from + start, length, stream), "reading");
      Check(driver().EventRecord(stage.moved, stream), "reading");
      Check(driver().EventSynchronize(stage.moved), "running a kernel or reading its result");
      std::memcpy(to + start, stage.data, length);
    });
  });
}

// The pool may have given out a block that earlier work in the stream still uses.
BackgroundUpload::BackgroundUpload(DeviceSpan target) : target_(std::move(target)) {
  stages().Order(Stream(), stages().background);
}

BackgroundUpload::~BackgroundUpload() {
  try {
    stages().Order(stages().background, Stream());
  } catch (const DriverError&) {
    // The GPU has failed, which the next use of it reports.
  }
}

void BackgroundUpload::Send(size_t offset, size_t size, const std::function<void(uint8_t*)>& write) {
  const Handle stream = stages().background;
  const Address to = target_.address + offset;
  if (size <= kStageSize) return SendPiece(stream, to, size, write);
  const Span whole = Allocate(size);
  if (!whole.data) throw std::bad_alloc();
  write(whole.data);
  for (size_t start = 0; start < size; start += kStageSize) {
    const size_t length = std::min(kStageSize, size - start);
    SendPiece(stream, to + start, length, [&](uint8_t* stage) { std::memcpy(stage, whole.data + start, length); });
  }
}

}  // namespace broadhead::cuda

// Takes over the structs that a producer hands us. TypeScript reads and checks their fields.

#include "c_data.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "../memory/host_memory.h"

namespace broadhead {
namespace {

// A producer's callbacks may run Python, which needs more stack than macOS gives a thread.
bool StartThread(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 << 20);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto run = [](void* held) -> void* {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(held)))();
    return nullptr;
  };
  auto* held = new std::function<void()>(std::move(work));
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, run, held) == 0;
  if (!started) delete held;
  pthread_attr_destroy(&attributes);
  return started;
}

class Releaser {
 public:
  void Queue(std::function<void()> release) {
    std::lock_guard lock(mutex_);
    if (stopped_) return;
    waiting_.push_back(std::move(release));
    pending_++;
    if (!started_ && (started_ = StartThread([this] { Run(); }))) std::atexit([] { Instance().Stop(); });
    changed_.notify_all();
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return pending_ == 0 || stopped_ || !started_; });
  }

  // Also at exit, when the producer's own statics are being destroyed.
  void Stop() {
    std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

  size_t Pending() {
    std::lock_guard lock(mutex_);
    return stopped_ ? 0 : pending_;
  }

  // Never destroyed: shares may be dropped while the process exits.
  static Releaser& Instance() {
    static Releaser& instance = *new Releaser;
    return instance;
  }

 private:
  void Run() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return !waiting_.empty() || stopped_; });
      if (stopped_) return;
      std::function<void()> release = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      release();
      release = nullptr;
      lock.lock();
      if (--pending_ > 0) continue;
      changed_.notify_all();
      // Being woken for each release would cost a run of small calls more than their kernels do.
      lock.unlock();
      usleep(1000);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  size_t pending_ = 0;  // waiting or running
  bool started_ = false;
  bool stopped_ = false;
};

// Moves the struct, as the interface allows. The span covers our copy, and its last share queues the release.
template <typename Struct>
Span Adopt(Struct& source) {
  auto* moved = new Struct(source);
  source.release = nullptr;
  auto drop = [](Struct* held) {
    QueueRelease([held] {
      if (held->release) held->release(held);
      delete held;
    });
  };
  return {std::shared_ptr<Struct>(moved, drop), reinterpret_cast<uint8_t*>(moved), sizeof(Struct)};
}

template <typename Struct>
Napi::Function Adopter(Napi::Env env, const std::string& name) {
  return Napi::Function::New(env, [name](const Napi::CallbackInfo& info) {
    auto* source = reinterpret_cast<Struct*>(ToSize(info[0]));
    if (!source || !source->release) {
      throw Failure(info.Env(), "invalid",
                    "This " + name + " has been released. A capsule can be used once: ask its producer for another.");
    }
    return SpanToHandle(info.Env(), Adopt(*source));
  });
}

// The interface gives no buffer's size. A size that reaches past the process's memory at least is surely wrong.
bool IsMapped(uintptr_t address, size_t size) {
  static const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  if (size <= page) return address >= page;
  return msync(reinterpret_cast<void*>(address / page * page), size + address % page, MS_ASYNC) == 0 || errno != ENOMEM;
}

uint8_t* Checked(const Napi::Value& address, size_t size) {
  if (!IsMapped(ToSize(address), size)) {
    throw Failure(address.Env(), "invalid",
                  "Malformed Arrow data: its lengths or offsets call for " + std::to_string(size) +
                      " bytes, which run out of bounds of the producer's memory.");
  }
  return reinterpret_cast<uint8_t*>(ToSize(address));
}

Napi::Value Peek(const Napi::CallbackInfo& info) {
  const size_t size = ToSize(info[1]);
  return Napi::Buffer<uint8_t>::Copy(info.Env(), Checked(info[0], size), size);
}

Napi::Value Text(const Napi::CallbackInfo& info) {
  return Napi::String::New(info.Env(), reinterpret_cast<const char*>(Checked(info[0], 1)));
}

Napi::Value Lend(const Napi::CallbackInfo& info) {
  const size_t size = ToSize(info[2]);
  return SpanToHandle(info.Env(), {HandleToSpan(info[0]).owner, Checked(info[1], size), size});
}

}  // namespace

void QueueRelease(std::function<void()> release) { Releaser::Instance().Queue(std::move(release)); }

void FlushReleases() { Releaser::Instance().Flush(); }

void StopReleases() {
  FlushReleases();
  Releaser::Instance().Stop();
}

Napi::Object CDataExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["adoptSchema"] = Adopter<ArrowSchema>(env, "ArrowSchema");
  exports["adoptArray"] = Adopter<ArrowArray>(env, "ArrowArray");
  exports["peek"] = Napi::Function::New(env, Peek);
  exports["text"] = Napi::Function::New(env, Text);
  exports["lend"] = Napi::Function::New(env, Lend);
  exports["pendingReleases"] = Napi::Function::New(
      env, [](const Napi::CallbackInfo& info) { return FromSize(info.Env(), Releaser::Instance().Pending()); });
  AddStructWriters(exports);
  return exports;
}

}  // namespace broadhead

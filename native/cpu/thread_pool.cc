#include "thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

// Every Node has libuv, but one that shares it, as Homebrew's and conda-forge's do, has no uv.h among its headers.
extern "C" unsigned int uv_available_parallelism();

namespace broadhead {
namespace {

using Body = std::function<void(uint32_t, uint32_t)>;

// The kernels of one query follow each other within microseconds, and waking a sleeping thread takes longer than that.
template <typename Ready>
bool SpinUntil(Ready ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

class Pool {
 public:
  Pool() {
    // Signals are for Node's and Python's threads. New threads inherit the mask.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (uint32_t worker = 1; worker < ThreadCount(); worker++) std::thread([=, this] { Serve(worker); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void Run(uint32_t tasks, const Body& body) {
    std::lock_guard turn(turn_);
    Job job{body, tasks};
    {
      std::lock_guard lock(mutex_);
      job_ = &job;
      generation_++;
    }
    started_.notify_all();
    job.Drain(0);
    {
      // A worker that wakes from here on finds no job, so the caller never waits for one that took no task.
      std::lock_guard lock(mutex_);
      job_ = nullptr;
    }
    auto idle = [&] { return busy_ == 0; };
    if (SpinUntil(idle)) return;
    std::unique_lock lock(mutex_);
    finished_.wait(lock, idle);
  }

 private:
  struct Job {
    const Body& body;
    const uint32_t tasks;
    std::atomic<uint64_t> next{0};

    void Drain(uint32_t worker) {
      for (uint64_t task; (task = next++) < tasks;) body(static_cast<uint32_t>(task), worker);
    }
  };

  void Serve(uint32_t worker) {
    for (uint64_t seen = 0;;) {
      auto fresh = [&] { return generation_ != seen; };
      SpinUntil(fresh);
      std::unique_lock lock(mutex_);
      started_.wait(lock, fresh);
      seen = generation_;
      Job* job = job_;
      if (!job) continue;
      busy_++;
      lock.unlock();
      job->Drain(worker);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  Job* job_ = nullptr;
  std::atomic<uint64_t> generation_{0};
  std::atomic<uint32_t> busy_{0};
};

std::atomic<bool> forked{false};

}  // namespace

uint32_t ThreadCount() {
  static const uint32_t count = [] {
    const char* setting = std::getenv("BROADHEAD_THREADS");
    const int asked = setting ? std::atoi(setting) : 0;
    return asked > 0 ? static_cast<uint32_t>(std::min(asked, 1024)) : uv_available_parallelism();
  }();
  return count;
}

void ParallelFor(uint32_t tasks, const Body& body) {
  // A forked child has none of the pool's threads.
  if (tasks <= 1 || ThreadCount() == 1 || forked) {
    for (uint32_t task = 0; task < tasks; task++) body(task, 0);
    return;
  }
  static Pool* const pool = (pthread_atfork(nullptr, nullptr, [] { forked = true; }), new Pool);
  pool->Run(tasks, body);
}

}  // namespace broadhead

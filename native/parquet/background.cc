#include "background.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <optional>
#include <thread>

#include "../cpu/thread_pool.h"
#include "../cuda/cuda_api.h"

namespace broadhead::parquet {
namespace {

// The threads never call into Node, and the queue is never destroyed, so the process can exit at any moment.
class Queue {
 public:
  void Add(std::shared_ptr<Job> job, size_t helpers) {
    // The thread that adds the job keeps one core busy.
    helpers = std::min<size_t>(helpers, ThreadCount() - 1);
    if (helpers == 0) return;
    {
      std::lock_guard lock(mutex_);
      for (; threads_ < helpers; threads_++) StartThread();
      jobs_.push_back(std::move(job));
    }
    for (size_t i = 0; i < helpers; i++) added_.notify_one();
  }

 private:
  void StartThread() {
    // Signals are for Node's and Python's threads. New threads inherit the mask.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this] { Serve(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void Serve() {
#ifdef __linux__
    // A kernel or an upload waits for its slowest thread, so those go first. On Linux this lowers one thread alone.
    [[maybe_unused]] const int priority = nice(5);
#endif
    for (std::shared_ptr<Job> job;;) {
      {
        std::unique_lock lock(mutex_);
        if (!jobs_.empty() && jobs_.front() == job) jobs_.pop_front();
        job.reset();
        added_.wait(lock, [&] { return !jobs_.empty(); });
        job = jobs_.front();
      }
      while (job->RunOne()) {
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::shared_ptr<Job>> jobs_;
  size_t threads_ = 0;
};

std::atomic<bool> forked{false};

}  // namespace

bool Job::RunOne() {
  std::unique_lock lock(mutex_);
  if (claimed_ == task_count_) return false;
  const size_t task = claimed_++;
  running_++;
  lock.unlock();
  std::optional<Fault> fault;
  try {
    Run(task);
  } catch (const Fault& thrown) {
    fault = thrown;
  } catch (const std::bad_alloc&) {
    fault = {"memory", "there is too little memory for its pages"};
  } catch (const cuda::DriverError& error) {
    fault = {"device", error.what()};
  }
  lock.lock();
  if (fault && task < faulty_) {
    faulty_ = task;
    fault_ = *fault;
    claimed_ = task_count_;
  }
  if (--running_ == 0) idle_.notify_all();
  return true;
}

void Job::Join(const int32_t* stop) {
  do {
    if (__atomic_load_n(stop, __ATOMIC_RELAXED)) throw Fault{"interrupted", "The query was interrupted."};
  } while (RunOne());
  Wait();
  if (faulty_ != SIZE_MAX) throw fault_;
}

void Job::Withdraw() {
  std::lock_guard lock(mutex_);
  claimed_ = task_count_;
}

void Job::Wait() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return running_ == 0; });
}

void Job::Offer(size_t task_count, size_t helpers) {
  task_count_ = task_count;
  static Queue* const queue = (pthread_atfork(nullptr, nullptr, [] { forked = true; }), new Queue);
  // A forked child has none of the threads.
  if (!forked) queue->Add(shared_from_this(), helpers);
}

}  // namespace broadhead::parquet

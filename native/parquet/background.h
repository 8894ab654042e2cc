// Work that goes on while the thread that asked for it runs JavaScript and kernels.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

namespace broadhead::parquet {

// Tasks that may run in any order, and on any thread.
class Job {
 public:
  virtual ~Job() = default;

  // Runs the next task that no thread has claimed, if there is one.
  bool RunOne();
  // Withdraws the tasks that no thread has claimed.
  void Withdraw();
  // Returns once no task is running.
  void Wait();

 protected:
  // It must not throw.
  virtual void Run(size_t task) = 0;

  // Set it before any thread is given the job.
  size_t task_count_ = 0;

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  size_t claimed_ = 0;
  size_t running_ = 0;
};

// Offers the job to the background threads, after all that were offered before it, and wakes up to `helpers` of them.
// There may be no such threads, so whoever needs the result must run the tasks that are left.
void RunInBackground(std::shared_ptr<Job> job, size_t helpers);

}  // namespace broadhead::parquet

// Work that goes on while the thread that asked for it runs JavaScript and kernels.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

#include "chunk.h"

namespace broadhead::parquet {

// Tasks that may run in any order, and on any thread.
class Job : public std::enable_shared_from_this<Job> {
 public:
  virtual ~Job() = default;

  // Runs the next task that no thread has claimed, if there is one.
  bool RunOne();
  // Helps with the tasks that are left. It throws the Fault of the earliest that failed, so that the message does not
  // depend on the order in which threads ran. `stop` points to a flag that interrupts it.
  void Join(const int32_t* stop);
  // Withdraws the tasks that no thread has claimed.
  void Withdraw();
  // Returns once no task is running.
  void Wait();

 protected:
  // Offers the tasks to the background threads, after all that were offered before, and wakes up to `helpers` of them.
  // There may be no such threads, so whoever needs the result must join.
  void Offer(size_t task_count, size_t helpers);
  virtual void Run(size_t task) = 0;

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  size_t task_count_ = 0;
  size_t claimed_ = 0;
  size_t running_ = 0;
  size_t faulty_ = SIZE_MAX;
  Fault fault_{};
};

}  // namespace broadhead::parquet

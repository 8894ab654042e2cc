// The process's one pool of worker threads.
#pragma once

#include <cstdint>
#include <functional>

namespace broadhead {

// Threads that share a job, the caller included: BROADHEAD_THREADS, or the cores this process may use.
uint32_t ThreadCount();

// Runs body(task, worker) for every task below `tasks`, and returns when all are done. Tasks start in order.
// `worker` is below ThreadCount(), and no two tasks of one job have the same worker at once. Jobs from several
// threads take turns. `body` must not throw, nor start a job of its own.
void ParallelFor(uint32_t tasks, const std::function<void(uint32_t task, uint32_t worker)>& body);

}  // namespace broadhead

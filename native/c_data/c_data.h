// The thread that releases what producers lend us through Arrow's C Data and C Stream interfaces.
#pragma once

#include <functional>

#include "../addon.h"
#include "c_structs.h"

namespace broadhead {

// Runs a producer's callback on the release thread. Never blocks, so it is safe inside a collection.
void QueueRelease(std::function<void()> release);

// Returns when every release queued so far has run. They may need the GIL, so the caller must not hold it.
void FlushReleases();

// FlushReleases, after which nothing is released any more: for when the producers' interpreter is about to end.
void StopReleases();

// Adds the functions of c_data_export.cc.
void AddStructWriters(Napi::Object exports);

}  // namespace broadhead

// How bytes cross between the host and the GPU.
//
// The GPU reaches only pinned memory at full speed, and pinning a column costs more than copying it. So transfers pass
// through small pinned stages. Each core fills or drains one while the bus moves others.
#pragma once

#include <functional>
#include <span>

#include "cuda.h"

namespace broadhead::cuda {

constexpr size_t kStageSize = 2 << 20;

// Pins the stages, which the first transfer would otherwise do.
void PrepareTransfers();

// In the order of the stream. It returns once `from` has been read; the last pieces may still be on their way.
void Upload(Address to, const uint8_t* from, size_t size);
void Download(uint8_t* to, Address from, size_t size);

// Fills new GPU memory from any number of threads, while the stream goes on with other work. Whatever is queued in the
// stream after this has been destroyed finds the bytes there.
class BackgroundUpload {
 public:
  explicit BackgroundUpload(DeviceSpan target);
  ~BackgroundUpload();

  // `write` is given room for the `size` bytes that go to `offset`.
  void Send(size_t offset, size_t size, const std::function<void(uint8_t*)>& write);

 private:
  const DeviceSpan target_;
};

}  // namespace broadhead::cuda

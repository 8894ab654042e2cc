// The few CUDA driver calls in use, found with dlopen so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace broadhead::cuda {

using Status = int;
using Address = uint64_t;
using Handle = void*;  // a context, stream, event, module or function

constexpr Status kOutOfMemory = 2;
constexpr Status kStubLibrary = 34;
constexpr Status kNoDevice = 100;
constexpr int kMultiprocessorCount = 16;
constexpr int kL2CacheSize = 38;
constexpr int kComputeCapabilityMajor = 75;
constexpr int kComputeCapabilityMinor = 76;
constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventDisableTiming = 2;

// name, exported symbol, parameters
#define BROADHEAD_CUDA_CALLS(X)                                                      \
  X(Init, "cuInit", (unsigned))                                                      \
  X(DriverGetVersion, "cuDriverGetVersion", (int*))                                  \
  X(GetErrorString, "cuGetErrorString", (Status, const char**))                      \
  X(DeviceGet, "cuDeviceGet", (int*, int))                                           \
  X(DeviceGetName, "cuDeviceGetName", (char*, int, int))                             \
  X(DeviceGetAttribute, "cuDeviceGetAttribute", (int*, int, int))                    \
  X(DeviceTotalMem, "cuDeviceTotalMem_v2", (size_t*, int))                           \
  X(PrimaryCtxRetain, "cuDevicePrimaryCtxRetain", (Handle*, int))                    \
  X(CtxSetCurrent, "cuCtxSetCurrent", (Handle))                                      \
  X(StreamCreate, "cuStreamCreate", (Handle*, unsigned))                             \
  X(StreamSynchronize, "cuStreamSynchronize", (Handle))                              \
  X(StreamWaitEvent, "cuStreamWaitEvent", (Handle, Handle, unsigned))                \
  X(EventCreate, "cuEventCreate", (Handle*, unsigned))                               \
  X(EventRecord, "cuEventRecord", (Handle, Handle))                                  \
  X(EventSynchronize, "cuEventSynchronize", (Handle))                                \
  X(MemAlloc, "cuMemAlloc_v2", (Address*, size_t))                                   \
  X(MemFree, "cuMemFree_v2", (Address))                                              \
  X(MemGetAddressRange, "cuMemGetAddressRange_v2", (Address*, size_t*, Address))     \
  X(PointerGetAttribute, "cuPointerGetAttribute", (void*, int, Address))             \
  X(IpcGetMemHandle, "cuIpcGetMemHandle", (void*, Address))                          \
  X(MemAllocHost, "cuMemAllocHost_v2", (void**, size_t))                             \
  X(MemcpyHtoDAsync, "cuMemcpyHtoDAsync_v2", (Address, const void*, size_t, Handle)) \
  X(MemcpyDtoHAsync, "cuMemcpyDtoHAsync_v2", (void*, Address, size_t, Handle))       \
  X(MemcpyDtoDAsync, "cuMemcpyDtoDAsync_v2", (Address, Address, size_t, Handle))     \
  X(MemsetD8Async, "cuMemsetD8Async", (Address, unsigned char, size_t, Handle))      \
  X(ModuleLoadData, "cuModuleLoadData", (Handle*, const void*))                      \
  X(ModuleGetFunction, "cuModuleGetFunction", (Handle*, Handle, const char*))        \
  X(LaunchKernel, "cuLaunchKernel",                                                  \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**))

struct Driver {
#define BROADHEAD_DECLARE(name, symbol, parameters) Status(*name) parameters;
  BROADHEAD_CUDA_CALLS(BROADHEAD_DECLARE)
#undef BROADHEAD_DECLARE
};

// A failure of a driver that is installed.
struct DriverError : std::runtime_error {
  DriverError(Status status, const std::string& message) : runtime_error(message), status(status) {}
  Status status;
};

// Loads the driver on first use. Throws a plain std::runtime_error when there is none.
const Driver& driver();

// Throws DriverError with the driver's own words, and with the remedy where one is known.
void Check(Status status, const char* doing);

}  // namespace broadhead::cuda

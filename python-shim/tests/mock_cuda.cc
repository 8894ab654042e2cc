// Stands in for the CUDA driver and NVRTC where data only crosses. It runs no kernel. Card memory is a file mapped
// twice: the host faults on its "device" address, and the calls here use the copy that lies right after it.
// The variables MOCK_INIT and MOCK_LAUNCH give the status of those calls, and MOCK_ARCHITECTURE and MOCK_DRIVER
// describe the GPU. NVRTC's version is set when this is compiled, and its output is the name of the kind of code.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#ifndef NVRTC_MAJOR
#define NVRTC_MAJOR 12
#endif

namespace {

const int kArchitectures[] = {NVRTC_MAJOR == 12 ? 70 : 75, 86, NVRTC_MAJOR == 12 ? 89 : 120};

int Setting(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

struct Block {
  int process;
  int file;
  size_t size;
};
struct IpcHandle {
  Block block;
  char unused[64 - sizeof(Block)];
};

auto& blocks = *new std::map<uint64_t, Block>;
std::recursive_mutex mutex;
int waits = 0;

uint64_t Map(int file, size_t size) {
  std::lock_guard lock(mutex);
  char* start = static_cast<char*>(mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
  mmap(start + size, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
  return blocks.emplace(uint64_t(start), Block{getpid(), file, size}).first->first;
}

const std::pair<const uint64_t, Block>* Find(uint64_t address) {
  std::lock_guard lock(mutex);
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return nullptr;
  --after;
  return address < after->first + after->second.size ? &*after : nullptr;
}

void* Bytes(uint64_t address) { return reinterpret_cast<void*>(address + Find(address)->second.size); }

int Copy(void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
  return 0;
}

template <typename Value>
int Give(Value* out, Value value) {
  *out = value;
  return 0;
}

}  // namespace

#define SUCCEEDS(name) \
  int name() { return 0; }

extern "C" {

// clang-format off
SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuCtxPushCurrent_v2) SUCCEEDS(cuCtxPopCurrent_v2) SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuEventRecord) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuGetErrorString)
SUCCEEDS(cuModuleLoadData) SUCCEEDS(cuModuleGetFunction) SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(nvrtcCreateProgram) SUCCEEDS(nvrtcDestroyProgram) SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize) SUCCEEDS(nvrtcGetProgramLog)
int cuDeviceGetName(char* name) { return Copy(name, "mock", 5); }
// clang-format on
int cuInit() { return Setting("MOCK_INIT", 0); }
int cuLaunchKernel() { return Setting("MOCK_LAUNCH", 0); }
int cuDriverGetVersion(int* version) { return Give(version, Setting("MOCK_DRIVER", 13) * 1000); }

int cuDeviceGetAttribute(int* value, int which) {
  const int architecture = Setting("MOCK_ARCHITECTURE", 86);
  return Give(value, which == 75 ? architecture / 10 : which == 76 ? architecture % 10 : 9);
}

int nvrtcVersion(int* major, int* minor) { return Give(major, NVRTC_MAJOR) || Give(minor, 0); }
int nvrtcGetNumSupportedArchs(int* count) { return Give(count, 3); }
int nvrtcGetSupportedArchs(int* all) { return Copy(all, kArchitectures, sizeof kArchitectures); }
int nvrtcGetCUBINSize(void*, size_t* size) { return Give(size, size_t{5}); }
int nvrtcGetCUBIN(void*, char* code) { return Copy(code, "CUBIN", 5); }
int nvrtcGetPTXSize(void*, size_t* size) { return Give(size, size_t{3}); }
int nvrtcGetPTX(void*, char* code) { return Copy(code, "PTX", 3); }

int cuDeviceTotalMem_v2(size_t* size) { return Give(size, size_t{1} << 34); }
int cuMemAllocHost_v2(char** data, size_t size) { return Give(data, new char[size]); }

int cuEventCreate(void** event) { return Give<void*>(event, &waits); }
int cuEventSynchronize(void* event) { return ++waits, event != &waits; }
int cuStreamWaitEvent(void*, void* event) { return cuEventSynchronize(event); }
int mockWaits() { return waits; }
int mockBlocks() { return blocks.size(); }

int cuMemAlloc_v2(uint64_t* address, size_t size) {
  constexpr int kOutOfMemory = 2;
  if (size > 64 << 20) return kOutOfMemory;
  size = (size / 65536 + 1) * 65536;
  const int file = memfd_create("card", 0);
  return ftruncate(file, size) || Give(address, Map(file, size));
}

int cuMemFree_v2(uint64_t address) {
  std::lock_guard lock(mutex);
  const Block block = blocks.extract(address).mapped();
  return munmap(reinterpret_cast<void*>(address), 2 * block.size) || close(block.file);
}

int cuMemGetAddressRange_v2(uint64_t* base, size_t*, uint64_t address) { return Give(base, Find(address)->first); }
int cuPointerGetAttribute(unsigned* type, int, uint64_t address) { return !Find(address) || Give(type, 2u); }
int cuIpcGetMemHandle(IpcHandle* handle, uint64_t base) { return Give(handle, {Find(base)->second, {}}); }
int cuIpcCloseMemHandle(uint64_t base) { return cuMemFree_v2(base); }

int cuIpcOpenMemHandle_v2(uint64_t* base, IpcHandle handle) {
  const auto [process, file, size] = handle.block;
  const std::string path = "/proc/" + std::to_string(process) + "/fd/" + std::to_string(file);
  return process == getpid() || Give(base, Map(open(path.c_str(), O_RDWR), size));
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void* from, size_t size) { return Copy(Bytes(to), from, size); }
int cuMemcpyDtoH_v2(void* to, uint64_t from, size_t size) { return Copy(to, Bytes(from), size); }
int cuMemcpyDtoHAsync_v2(void* to, uint64_t from, size_t size) { return Copy(to, Bytes(from), size); }
int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) { return Copy(Bytes(to), Bytes(from), size); }
int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size) { return Copy(Bytes(to), Bytes(from), size); }
}

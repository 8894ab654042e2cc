#include "shared_arena.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

#include "../addon.h"
#include "memory.h"

namespace broadhead {
namespace {

constexpr size_t kSlabSize = 1 << 20;

std::atomic<SharedArena*> current{nullptr};

#ifdef __APPLE__
// POSIX shared memory there can neither be written to nor have holes, so this is a deleted temporary file.
int MakeFile(size_t size) {
  const char* folder = std::getenv("TMPDIR");
  std::string path = std::string(folder ? folder : "/tmp") + "/broadhead-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0 || (unlink(path.c_str()) == 0 && ftruncate(file, size) == 0)) return file;
  close(file);
  return -1;
}

void PunchHole(int file, size_t offset, size_t size) {
  fpunchhole_t hole = {0, 0, static_cast<off_t>(offset), static_cast<off_t>(size)};
  fcntl(file, F_PUNCHHOLE, &hole);
}
#else
// The size is sealed, as a truncation would give every other process SIGBUS.
int MakeFile(size_t size) {
  const int file = memfd_create("broadhead", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0 || (fchmod(file, 0600) == 0 && ftruncate(file, size) == 0 &&
                   fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)) {
    return file;
  }
  close(file);
  return -1;
}

void PunchHole(int file, size_t offset, size_t size) {
  fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}
#endif

}  // namespace

SharedArena::SharedArena(int descriptor, uint8_t* base, size_t size)
    : descriptor(descriptor), base(base), size(size), gaps_{{0, size}} {}

SharedArena& SharedArena::Open(size_t size) {
  static std::mutex opening;
  std::lock_guard lock(opening);
  if (current) return *current;
  const int file = MakeFile(size);
  void* base = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
  if (base == MAP_FAILED) {
    const std::string cause = std::strerror(errno);
    if (file >= 0) close(file);
    throw std::runtime_error("Cannot reserve " + std::to_string(size) + " bytes of shared memory (" + cause +
                             "). Set BROADHEAD_SHARED_MEMORY to fewer.");
  }
#ifdef MADV_HUGEPAGE
  madvise(base, size, MADV_HUGEPAGE);
  // A core dump would fill every hole.
  madvise(base, size, MADV_DONTDUMP);
#endif
  // Never destroyed: a consumer may release a column while the process exits.
  current = new SharedArena(file, static_cast<uint8_t*>(base), size);
  return *current;
}

SharedArena* SharedArena::Current() { return current; }

uint8_t* SharedArena::TakePages(size_t wanted) {
  std::lock_guard lock(mutex_);
  const auto gap = std::find_if(gaps_.begin(), gaps_.end(), [&](const auto& gap) { return gap.second >= wanted; });
  if (gap == gaps_.end()) return nullptr;
  const auto [offset, room] = *gap;
  gaps_.erase(gap);
  if (room > wanted) gaps_[offset + wanted] = room - wanted;
  return base + offset;
}

void SharedArena::GivePages(uint8_t* data, size_t given) {
  const size_t offset = data - base;
  PunchHole(descriptor, offset, given);
  std::lock_guard lock(mutex_);
  if (auto after = gaps_.extract(offset + given)) given += after.mapped();
  const auto gap = gaps_.emplace(offset, given).first;
  if (gap == gaps_.begin()) return;
  if (auto& [start, room] = *std::prev(gap); start + room == offset) {
    room += given;
    gaps_.erase(gap);
  }
}

uint8_t* SharedArena::TakeSmall(size_t wanted) {
  std::lock_guard lock(mutex_);
  if (auto& idle = small_[wanted]; !idle.empty()) {
    uint8_t* data = idle.back();
    idle.pop_back();
    return data;
  }
  if (slab_left_ < wanted) {
    uint8_t* slab = TakePages(kSlabSize);
    if (!slab) return nullptr;
    slab_ = slab;
    slab_left_ = kSlabSize;
  }
  slab_left_ -= wanted;
  return slab_ + slab_left_;
}

void SharedArena::GiveSmall(uint8_t* data, size_t given) {
  std::lock_guard lock(mutex_);
  small_[given].push_back(data);
}

Napi::Object ArenaExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["open"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    const SharedArena& arena = SharedArena::Open(ToSize(info[0]));
    TrimHostPool();
    auto opened = Napi::Object::New(info.Env());
    opened["descriptor"] = arena.descriptor;
    opened["base"] = FromSize(info.Env(), reinterpret_cast<uintptr_t>(arena.base));
    opened["size"] = FromSize(info.Env(), arena.size);
    return opened;
  });
  return exports;
}

}  // namespace broadhead

#include "prelude/host.metal"
#include "prelude/hard_f64.metal"
#include "prelude/byte_vectors.metal"

// A row number. With 32 bits the vectoriser would have to allow for wrapping.
typedef ulong Index;

// One of `count` tasks. No two with the same `worker` run at once.
struct Task {
  uint index;
  uint count;
  uint worker;
};

// Rare paths stay out of line and scalar, which keeps compilations short.
#define COLD __attribute__((noinline, cold)) static

// Promises that the iterations of the next loop touch separate memory.
// clang is left to check that itself: its `assume_safety` also covers a row function's local arrays, which the rows
// of a vector would then share. Unrolled before its vectoriser sees it, a short loop would stay scalar.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(enable) unroll(disable)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif

// Asks for the 32 values that a loop over tiles will reach soon. The hardware's prefetcher falls behind a loop that
// does much else, and on AMD's processors it ignores the masked loads that nulls compile to. Where neither holds it
// may do better alone, so a kernel that adds no work of its own to the rows' declares its own ONLY_STREAMS.
enum : uint { ONLY_STREAMS = false };
// Intel's falls behind even then. Of the x86 processors, only AMD's have SSE4a.
#if defined(__x86_64__) && !defined(__SSE4A__)
enum : uint { HARDWARE_KEEPS_UP = false };
#else
enum : uint { HARDWARE_KEEPS_UP = true };
#endif
template <typename T>
inline void prefetch_tile(const T* values) {
  for (uint byte = 0; byte < 32 * sizeof(T); byte += 64) __builtin_prefetch((const char*)values + 2048 + byte);
}

// How many rows ahead a loop calls `prefetch_lookups`.
enum : uint { LOOKUPS_AHEAD = 64 };

// Asks for the values at 32 indices, unless they are likely to be cached: few in all, or close together. The processor
// alone overlaps only the misses of the few rows that it has in flight.
template <typename T, typename I>
inline void prefetch_at(const T* values, ulong length, const I* indices) {
  if (length * sizeof(T) < 1 << 20 || ulong(indices[31]) - ulong(indices[0]) < 256) return;
  for (uint j = 0; j < 32; j++) __builtin_prefetch((const void*)(ulong(values) + ulong(indices[j]) * sizeof(T)));
  // Otherwise g++ finds that the function has no effect, and drops the call.
  __asm__ volatile("");
}

// Every bit of either word reaches most bits of the result.
inline ulong folded_product(ulong x, ulong y) {
  const unsigned __int128 product = (unsigned __int128)(x ^ 0xa0761d6478bd642ful) * (y ^ 0xe7037ed1a0b428dbul);
  return ulong(product) ^ ulong(product >> 64);
}

// Where the task's even share of `items` starts and ends.
inline Index share_start(Task task, ulong items) { return items * task.index / task.count; }
inline Index share_end(Task task, ulong items) { return items * (task.index + 1ul) / task.count; }

// Before Zen 3, AMD's pext is slower than a loop.
#if defined(__BMI2__) && !defined(__znver1__) && !defined(__znver2__)
#define HAS_PEXT
#endif

// A streaming store does not first read the cache line that it replaces, and leaves it out of the cache. A task that
// has made any must end with `finish_streaming`.
#ifdef __x86_64__
#define HAS_STREAMING_STORES
template <typename Narrow>
inline void store_streaming(Narrow* to, Narrow word) {
  *to = word;
}
inline void store_streaming(uint* to, uint word) { __asm__("movnti %1, %0" : "=m"(*to) : "r"(word)); }
inline void store_streaming(ulong* to, ulong word) { __asm__("movnti %1, %0" : "=m"(*to) : "r"(word)); }
inline void finish_streaming() { __builtin_ia32_sfence(); }
#else
inline void finish_streaming() {}
#endif

// Both ends and `bytes` are multiples of 16.
inline void stream(void* to, const void* from, uint bytes) {
  typedef long long Pair __attribute__((vector_size(16), may_alias));
#ifdef __clang__
  for (uint i = 0; i < bytes / 16; i++) __builtin_nontemporal_store(((const Pair*)from)[i], (Pair*)to + i);
#elif defined(__x86_64__)
  for (uint i = 0; i < bytes / 16; i++) __builtin_ia32_movntdq((Pair*)to + i, ((const Pair*)from)[i]);
#else
  __builtin_memcpy(to, from, bytes);
#endif
}

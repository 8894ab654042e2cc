// Metal's integer functions, and the shaders' atomics and SIMD calls, for NVRTC. The float64 type is chosen after it.

#include "prelude/msl_in_cxx.metal"

#define MATH_BUILTIN(name) name
#define NO_INLINE __noinline__ static
#define UNROLL _Pragma("unroll")

typedef uint Index;

// How many threadgroups should fit on a multiprocessor, which bounds a kernel's registers. A file may overload it.
template <typename Args>
constexpr uint groups_at_once(const Args*) {
  return 2;
}

inline uint popcount(uint x) { return __popc(x); }
inline ulong popcount(ulong x) { return __popcll(x); }
inline uint clz(uint x) { return __clz(x); }
inline ulong clz(ulong x) { return __clzll(x); }
inline uint ctz(uint x) { return __clz(__brev(x)); }
inline ulong ctz(ulong x) { return __clzll(__brevll(x)); }
#ifndef HAS_SOFT_MULHI
inline uint mulhi(uint x, uint y) { return __umulhi(x, y); }
inline ulong mulhi(ulong x, ulong y) { return __umul64hi(x, y); }
inline long mulhi(long x, long y) { return __mul64hi(x, y); }
#endif

inline uint load_word(const atomic_uint* at) { return *static_cast<const volatile uint*>(&at->word); }
#define HAS_PEEK_WORD
inline uint peek_word(const atomic_uint* at) {
  uint word;
  asm volatile("ld.relaxed.cta.u32 %0, [%1];" : "=r"(word) : "l"(at));
  return word;
}
inline void store_word(atomic_uint* at, uint x) { *static_cast<volatile uint*>(&at->word) = x; }
inline uint fetch_add(atomic_uint* at, uint x) { return atomicAdd(&at->word, x); }
inline uint fetch_or(atomic_uint* at, uint x) { return atomicOr(&at->word, x); }
inline uint fetch_min(atomic_uint* at, uint x) { return atomicMin(&at->word, x); }
inline uint fetch_max(atomic_uint* at, uint x) { return atomicMax(&at->word, x); }
inline uint compare_swap(atomic_uint* at, uint expected, uint desired) {
  return atomicCAS(&at->word, expected, desired);
}

#if HAS_ATOMIC64
// On a pair of words, low first, aligned to 8 bytes.
inline ulong load_pair(const atomic_uint* pair) { return *reinterpret_cast<const volatile ulong*>(pair); }
inline ulong add_to_pair(atomic_uint* pair, ulong x) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(pair), x);
}
inline void raise_pair(atomic_uint* pair, ulong x) { atomicMax(reinterpret_cast<unsigned long long*>(pair), x); }
#endif

// Every thread of the threadgroup must reach it. It orders threadgroup and device memory within the group.
inline void group_barrier() { __syncthreads(); }

// Every lane of the SIMD group must reach these.
inline void lanes_barrier() { __syncwarp(); }
inline uint lanes_where(bool holds) { return __ballot_sync(~0u, holds); }
inline uint word_from_lane(uint word, uint lane) { return __shfl_sync(~0u, word, lane); }

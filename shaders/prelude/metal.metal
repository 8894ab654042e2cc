// The prelude for Metal itself. It takes from Metal's library by name, and does not open that namespace, so shaders see
// the same names here as on the other devices and none of Metal's can clash with theirs.

// Safe math alone would still fuse a multiplication with an addition. Older compilers know only the second form.
#pragma METAL fp contract(off)
#pragma clang fp contract(off)

#include <metal_stdlib>

#define NO_INLINE __attribute__((noinline)) static
#define UNROLL _Pragma("clang loop unroll(full)")

using metal::atomic_uint;

typedef uint Index;

// The threadgroups of a launch that one dispatch runs, as in native/metal/metal_api.h.
struct GridPart {
  uint first;
  uint count;
  uint total;
};

template <typename T>
inline T min(T x, T y) {
  return y < x ? y : x;
}
template <typename T>
inline T max(T x, T y) {
  return x < y ? y : x;
}

inline uint popcount(uint x) { return metal::popcount(x); }
inline ulong popcount(ulong x) { return metal::popcount(x); }
inline uint clz(uint x) { return metal::clz(x); }
inline ulong clz(ulong x) { return metal::clz(x); }
inline uint ctz(uint x) { return metal::ctz(x); }
inline ulong ctz(ulong x) { return metal::ctz(x); }

#define RELAXED metal::memory_order_relaxed
#define ATOMIC_CHANGE(space, name) \
  inline uint name(space atomic_uint* at, uint x) { return metal::atomic_##name##_explicit(at, x, RELAXED); }

// Metal's compare-exchange is weak, and the shaders' is not.
#define ATOMICS(space)                                                                                                \
  inline uint load_word(space const atomic_uint* at) { return metal::atomic_load_explicit(at, RELAXED); }             \
  inline void store_word(space atomic_uint* at, uint x) { metal::atomic_store_explicit(at, x, RELAXED); }             \
  inline uint compare_swap(space atomic_uint* at, uint expected, uint desired) {                                      \
    uint held = expected;                                                                                             \
    while (!metal::atomic_compare_exchange_weak_explicit(at, &held, desired, RELAXED, RELAXED) && held == expected) { \
    }                                                                                                                 \
    return held;                                                                                                      \
  }                                                                                                                   \
  ATOMIC_CHANGE(space, fetch_add)                                                                                     \
  ATOMIC_CHANGE(space, fetch_or)                                                                                      \
  ATOMIC_CHANGE(space, fetch_min)                                                                                     \
  ATOMIC_CHANGE(space, fetch_max)
ATOMICS(device)
ATOMICS(threadgroup)
#undef ATOMICS
#undef ATOMIC_CHANGE
#undef RELAXED

inline void group_barrier() {
  metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup | metal::mem_flags::mem_device);
}

inline void lanes_barrier() {
  metal::simdgroup_barrier(metal::mem_flags::mem_threadgroup | metal::mem_flags::mem_device);
}
inline uint lanes_where(bool holds) { return uint(static_cast<metal::simd_vote::vote_t>(metal::simd_ballot(holds))); }
inline uint word_from_lane(uint word, uint lane) { return metal::simd_shuffle(word, ushort(lane % 32)); }

#define HAS_LANE_SHIFTS
inline uint word_from_below(uint word, uint distance) { return metal::simd_shuffle_up(word, ushort(distance)); }
inline uint word_from_partner(uint word, uint mask) { return metal::simd_shuffle_xor(word, ushort(mask)); }
inline uint sum_through_lane(uint word, uint) { return metal::simd_prefix_inclusive_sum(word); }

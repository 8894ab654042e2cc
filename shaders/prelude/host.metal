// Metal's integer functions and the shaders' atomics, for the host's C++ compiler. It includes no system header,
// since each would multiply the time of every compilation.

#include "prelude/msl_in_cxx.metal"

#define MATH_BUILTIN(name) __builtin_##name
#define NO_INLINE __attribute__((noinline)) static

template <typename T>
inline T min(T x, T y) {
  return y < x ? y : x;
}
template <typename T>
inline T max(T x, T y) {
  return x < y ? y : x;
}

inline uint popcount(uint x) { return __builtin_popcount(x); }
inline ulong popcount(ulong x) { return __builtin_popcountl(x); }
inline uint clz(uint x) { return x ? __builtin_clz(x) : 32; }
inline ulong clz(ulong x) { return x ? __builtin_clzl(x) : 64; }
inline uint ctz(uint x) { return x ? __builtin_ctz(x) : 32; }
inline ulong ctz(ulong x) { return x ? __builtin_ctzl(x) : 64; }
#ifndef HAS_SOFT_MULHI
inline uint mulhi(uint x, uint y) { return ulong(x) * y >> 32; }
inline ulong mulhi(ulong x, ulong y) { return static_cast<unsigned __int128>(x) * y >> 64; }
inline long mulhi(long x, long y) { return static_cast<__int128>(x) * y >> 64; }
#endif

// All atomics are relaxed, and those that change a word return what it held.
inline uint load_word(const atomic_uint* at) { return __atomic_load_n(&at->word, __ATOMIC_RELAXED); }
inline void store_word(atomic_uint* at, uint x) { __atomic_store_n(&at->word, x, __ATOMIC_RELAXED); }
inline uint fetch_add(atomic_uint* at, uint x) { return __atomic_fetch_add(&at->word, x, __ATOMIC_RELAXED); }
inline uint fetch_or(atomic_uint* at, uint x) { return __atomic_fetch_or(&at->word, x, __ATOMIC_RELAXED); }

// Never fails spuriously: it stored `desired` exactly when it returns `expected`.
inline uint compare_swap(atomic_uint* at, uint expected, uint desired) {
  __atomic_compare_exchange_n(&at->word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

inline uint fetch_min(atomic_uint* at, uint x) {
  uint held = load_word(at);
  while (x < held && !__atomic_compare_exchange_n(&at->word, &held, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return held;
}

inline uint fetch_max(atomic_uint* at, uint x) {
  uint held = load_word(at);
  while (x > held && !__atomic_compare_exchange_n(&at->word, &held, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return held;
}

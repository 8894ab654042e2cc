// What aggregates feed to their folds, and make of the totals.

#include "rows/core/values.metal"

inline bool op_is_enough(ulong count, ulong least) { return count >= least; }

template <typename T>
inline Maybe<T> op_if_enough(T result, ulong count, ulong least, ulong nulls) {
  return maybe(result, op_is_enough(count, least) & (nulls == 0));
}

inline ulong op_count_equal(bool x, bool wanted) { return x == wanted; }

inline Maybe<bool> op_decided(ulong deciding, ulong nulls, bool decisive) {
  return maybe((deciding > 0) == decisive, (deciding > 0) | (nulls == 0));
}

inline Maybe<uint> op_last_of_run(uint start, uint end) { return maybe(end - 1, end > start); }

inline uint op_pivot_cell(uint group, uint name, uint names) { return group * names + name; }
inline bool op_is_several(ulong count) { return count > 1; }

template <typename T>
inline T op_upper_half(T x) {
  return x >> 32;
}

template <typename T>
inline ulong op_lower_half(T x) {
  return uint(x);
}

// Flipping the other bits of a negative float makes its order that of a signed integer. It undoes itself.
inline long flip_if_negative(long bits) { return bits ^ long(ulong(bits >> 63) >> 1); }
inline int flip_if_negative(int bits) { return bits ^ int(uint(bits >> 31) >> 1); }

// A NaN goes to the end that loses, so it is the extreme only when there is nothing else.
template <bool FOR_MAX>
inline long op_float_order(f64 x) {
  const long nan = long((FOR_MAX ? 0xfff8ul : 0x7ff8ul) << 48);
  return flip_if_negative(f64_bits(x) << 1 > 0x7ff0ul << 49 ? nan : long(f64_bits(x)));
}

template <bool FOR_MAX>
inline long op_float_order(float x) {
  const int nan = int((FOR_MAX ? 0xffc0u : 0x7fc0u) << 16);
  return flip_if_negative(as_type<uint>(x) << 1 > 0x7f80u << 17 ? nan : as_type<int>(x));
}

inline f64 op_float64_of_order(long order) { return f64_from_bits(ulong(flip_if_negative(order))); }
inline float op_float32_of_order(long order) { return as_type<float>(flip_if_negative(int(order))); }

// The least of these has the first row of the lowest rank in its low word.
inline ulong op_ranked_row(uint rank, uint row) { return ulong(rank) << 32 | row; }

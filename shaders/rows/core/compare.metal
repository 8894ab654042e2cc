// The comparisons. Floats follow IEEE 754, so a NaN is unequal to everything.

#include "rows/core/bytes.metal"
#include "rows/core/wide.metal"

template <typename T>
inline bool op_equal(T x, T y) {
  return x == y;
}
template <typename T>
inline bool op_less(T x, T y) {
  return x < y;
}
template <typename T>
inline bool op_less_equal(T x, T y) {
  return x <= y;
}

inline bool op_equal(Bytes x, Bytes y) { return same_bytes(x, y); }
inline bool op_less(Bytes x, Bytes y) { return compare_bytes(x, y) < 0; }
inline bool op_less_equal(Bytes x, Bytes y) { return compare_bytes(x, y) <= 0; }

template <typename T>
inline bool op_not_equal(T x, T y) {
  return !op_equal(x, y);
}
template <typename T>
inline bool op_greater(T x, T y) {
  return op_less(y, x);
}
template <typename T>
inline bool op_greater_equal(T x, T y) {
  return op_less_equal(y, x);
}

// Functions of an integer's bits.

#include "rows/core/integers.metal"

template <typename T>
inline T op_bit_wise_and(T x, T y) {
  return T(x & y);
}
template <typename T>
inline T op_bit_wise_or(T x, T y) {
  return T(x | y);
}
template <typename T>
inline T op_bit_wise_xor(T x, T y) {
  return T(x ^ y);
}
template <typename T>
inline T op_bit_wise_not(T x) {
  return T(~x);
}

// A negative count converts to a huge one.
template <typename T>
inline bool is_shift_count(T count) {
  return ulong(long(count)) < IntegerLimits<T>::bits();
}

// A count out of range leaves the value as it is.
template <typename T>
inline T op_shift_left(T x, T count) {
  return T(ulong(x) << (is_shift_count(count) ? count : T(0)));
}
template <typename T>
inline T op_shift_right(T x, T count) {
  return T(x >> (is_shift_count(count) ? count : T(0)));
}

template <typename T>
inline T op_shift_left_checked(T x, T count, thread uint& fault) {
  fault = !is_shift_count(count);
  return op_shift_left(x, count);
}
template <typename T>
inline T op_shift_right_checked(T x, T count, thread uint& fault) {
  fault = !is_shift_count(count);
  return op_shift_right(x, count);
}

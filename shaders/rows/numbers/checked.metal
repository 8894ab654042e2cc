// Integer arithmetic that raises where the result does not fit.

#include "rows/numbers/arithmetic.metal"
#include "rows/core/integers.metal"

template <typename T>
inline T op_add_checked(T x, T y, thread uint& fault) {
  const T sum = op_add(x, y);
  fault = IntegerLimits<T>::is_signed() ? T((x ^ sum) & (y ^ sum)) < T(0) : sum < x;
  return sum;
}

template <typename T>
inline T op_subtract_checked(T x, T y, thread uint& fault) {
  const T difference = op_subtract(x, y);
  fault = IntegerLimits<T>::is_signed() ? T((x ^ y) & (x ^ difference)) < T(0) : x < y;
  return difference;
}

template <typename T>
inline bool product_overflows(T x, T y) {
  return ulong(long(x)) * ulong(long(y)) != ulong(long(op_multiply(x, y)));
}
inline bool product_overflows(long x, long y) { return mulhi(x, y) != op_multiply(x, y) >> 63; }
inline bool product_overflows(ulong x, ulong y) { return mulhi(x, y) != 0; }

template <typename T>
inline T op_multiply_checked(T x, T y, thread uint& fault) {
  fault = product_overflows(x, y);
  return op_multiply(x, y);
}

template <typename T>
inline T op_negate_checked(T x, thread uint& fault) {
  return op_subtract_checked(T(0), x, fault);
}

template <typename T>
inline T op_abs_checked(T x, thread uint& fault) {
  fault = op_abs(x) < T(0);
  return op_abs(x);
}

// From the exponent's top bit down, so that no step overflows unless the result does.
template <bool CHECKED, typename T>
inline T op_integer_power(T base, T exponent, thread uint& fault) {
  const ulong bits = exponent < T(0) ? 0ul : ulong(exponent);
  T power = 1;
  bool overflows = false;
  for (uint bit = 64 - uint(clz(bits)); bit-- > 0;) {
    const T factor = bits >> bit & 1 ? base : T(1);
    overflows |= product_overflows(power, power) | product_overflows(op_multiply(power, power), factor);
    power = op_multiply(op_multiply(power, power), factor);
  }
  fault = exponent < T(0) ? 1 : CHECKED && overflows ? 2 : 0;
  return power;
}

// A time of day, moved by a duration in its own unit.
template <typename T>
inline T op_move_time(T time, long by, long sign, long day, thread uint& fault) {
  const long moved = op_add(long(time), op_multiply(by, sign));
  fault = ulong(moved) >= ulong(day);
  return T(moved);
}

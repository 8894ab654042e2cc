// Quotients and remainders. Fault 1 is a zero divisor, and fault 2 an overflow. Nothing here traps.

#include "rows/core/floats.metal"
#include "rows/core/integers.metal"
#include "rows/core/wide.metal"

template <typename T>
inline bool quotient_overflows(T x, T y) {
  return IntegerLimits<T>::is_signed() & (x == IntegerLimits<T>::lowest()) & (y == T(-1));
}

// `y` is not zero, and the quotient fits. Float64 holds every smaller type, and unlike integer division it vectorises.
template <typename T>
inline T truncated_quotient(T x, T y) {
#ifdef COLD
  if (sizeof(T) <= 2) return T(int(float(x) / float(y)));
  if (sizeof(T) == 4) return convert<T>(convert<f64>(x) / convert<f64>(y));
#endif
  return T(x / y);
}

template <bool CHECKED, typename T>
inline T op_divide(T x, T y, thread uint& fault) {
  const bool overflows = quotient_overflows(x, y);
  fault = uint(y == T(0)) | uint(CHECKED & overflows) << 1;
  const T quotient = truncated_quotient(x, (y == T(0)) | overflows ? T(1) : y);
  return overflows ? T(0) : quotient;
}

template <bool CHECKED, uint N>
inline Wide<N> op_divide(Wide<N> x, Wide<N> y, thread uint& fault) {
  fault = wide_is_zero(y);
  return wide_divide(x, y).quotient;
}

// Null for a zero divisor. The one quotient that overflows wraps.
template <typename T>
inline Maybe<T> op_floor_divide(T x, T y) {
  const T divisor = (y == T(0)) | quotient_overflows(x, y) ? T(1) : y;
  const T quotient = truncated_quotient(x, divisor);
  const bool rounded_up = (T(quotient * divisor) != x) & ((x < T(0)) != (divisor < T(0)));
  return maybe<T>(T(quotient - T(rounded_up)), y != T(0));
}

// With FLOORED the result has the divisor's sign, and otherwise the dividend's.
template <bool FLOORED, bool CHECKED, typename T>
inline T op_remainder(T x, T y, thread uint& fault) {
  const bool overflows = quotient_overflows(x, y);
  fault = uint(y == T(0)) | uint(CHECKED & overflows) << 1;
  const T divisor = (y == T(0)) | overflows ? T(1) : y;
  const T rest = T(x - truncated_quotient(x, divisor) * divisor);
  return FLOORED & (rest != T(0)) & ((rest < T(0)) != (y < T(0))) ? T(rest + y) : rest;
}

template <bool FLOORED, bool CHECKED, uint N>
inline Wide<N> op_remainder(Wide<N> x, Wide<N> y, thread uint& fault) {
  fault = wide_is_zero(y);
  const Wide<N> rest = wide_divide(x, y).remainder;
  if (FLOORED && !wide_is_zero(rest) && wide_is_negative(rest) != wide_is_negative(y)) return rest + y;
  return rest;
}

template <typename T>
inline T op_float_divide(T x, T y) {
  return x / y;
}

// The dividend is given so that its nulls hide a zero.
template <typename T>
inline T op_nonzero_divisor(T, T y, thread uint& fault) {
  fault = float_size_bits(y) == 0;
  return y;
}

// The exact remainder of finite sizes, x >= y > 0, by long division.
NO_INLINE f64 long_remainder(f64 x, f64 y) {
  const BinaryNumber dividend = binary_number<f64>(f64_bits(x));
  const BinaryNumber divisor = binary_number<f64>(f64_bits(y));
  ulong rest = dividend.significand % divisor.significand;
  for (int left = dividend.exponent - divisor.exponent; left > 0; left -= 11) {
    rest = (rest << min(left, 11)) % divisor.significand;
  }
  const int half_way = divisor.exponent / 2;
  return convert<f64>(rest) * f64_power_of_two(half_way) * f64_power_of_two(divisor.exponent - half_way);
}

template <bool FLOORED, typename T>
inline T op_float_remainder(T dividend, T divisor, thread Detour& detour) {
  const f64 x = f64_abs(convert<f64>(dividend));
  const f64 y = f64_abs(convert<f64>(divisor));
  // Below 2^53 the rounded quotient is the true one or one more, and either way what is left is exact.
  const f64 quotient = f64_trunc(x / y);
  f64 size = f64_fma(-quotient, y, x);
  size = x < y ? x : size < zero<f64>() ? size + y : size;
  const bool is_long = (quotient >= f64_power_of_two(53)) & float_is_finite(x) & (y > zero<f64>());
  if (takes(detour, is_long)) size = long_remainder(x, y);
  const T rest = float_with_sign_of(convert<T>(size), dividend);
  if (!FLOORED) return rest;
  if (float_size_bits(rest) == 0) return float_with_sign_of(rest, divisor);
  return float_has_sign(dividend) != float_has_sign(divisor) ? rest + divisor : rest;
}

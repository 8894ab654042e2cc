// The checked casts between numbers and between times, in forms that give null in place of a fault.

#include "rows/numbers/cast.metal"
#include "rows/numbers/decimal.metal"
#include "rows/numbers/decimal_float.metal"

template <typename To, typename From>
inline Maybe<To> op_cast_in_range_or_null(From x, long lowest, ulong highest) {
  uint fault = 0;
  const To value = op_cast_in_range<To>(x, lowest, highest, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, typename From>
inline Maybe<To> op_cast_whole_or_null(From x) {
  uint fault = 0;
  const To value = op_cast_whole<To>(x, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, long FACTOR, typename From>
inline Maybe<To> op_to_finer_unit_checked_or_null(From x) {
  uint fault = 0;
  const To value = op_to_finer_unit_checked<To, FACTOR>(x, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, typename From, uint N>
inline Maybe<To> op_scale_up_checked_or_null(From x, Wide<N> factor, Wide<N> bound) {
  uint fault = 0;
  const To value = op_scale_up_checked<To>(x, factor, bound, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, typename From, uint N>
inline Maybe<To> op_scale_down_checked_or_null(From x, Wide<N> factor, Wide<N> bound) {
  uint fault = 0;
  const To value = op_scale_down_checked<To>(x, factor, bound, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, uint N>
inline Maybe<To> op_decimal_to_integer_or_null(Wide<N> x) {
  uint fault = 0;
  const To value = op_decimal_to_integer<To>(x, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, typename From, uint N>
inline Maybe<To> op_float_to_decimal_or_null(From x, long precision, long scale, f64 power, Wide<N> bound, bool checked,
                                             thread Detour& detour) {
  uint fault = 0;
  const To value = op_float_to_decimal<To>(x, precision, scale, power, bound, checked, detour, fault);
  return maybe<To>(value, fault == 0);
}

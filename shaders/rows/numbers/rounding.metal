// Rounding. A mode is an argument, so all ten share one kernel: it is a truth table that says when to round away from
// zero. Its bit is 4 * side + 2 * odd + negative, where side is 0, 1 or 2 as the part to drop is below, at or above a
// half, and odd tells of the neighbour nearer to zero.

#include "rows/core/floats.metal"
#include "rows/core/integers.metal"
#include "rows/core/wide.metal"

inline bool rounds_away(ulong mode, bool reaches_half, bool passes_half, bool odd, bool negative) {
  return bit_of(uint(mode), (passes_half ? 8 : reaches_half ? 4 : 0) + (odd ? 2 : 0) + (negative ? 1 : 0));
}

template <typename T>
inline T op_floor(T x) {
  return convert<T>(f64_floor(convert<f64>(x)));
}
template <typename T>
inline T op_ceil(T x) {
  return convert<T>(f64_ceil(convert<f64>(x)));
}
template <typename T>
inline T op_trunc(T x) {
  return convert<T>(f64_trunc(convert<f64>(x)));
}

template <typename T>
inline T rounded_to_whole(T x, ulong mode) {
  const T one_half = convert<T>(0.5f);
  const T inner = op_trunc(float_abs(x));
  const T part = float_abs(x) - inner;
  const bool odd = op_trunc(inner * one_half) != inner * one_half;
  const bool away = rounds_away(mode, part >= one_half, part > one_half, odd, float_has_sign(x)) & (part > zero<T>());
  return float_with_sign_of(inner + (away ? convert<T>(1.0f) : zero<T>()), x);
}

// As in Arrow, the value is scaled in its own type, and is left as it is if that makes it whole.
template <typename T>
inline T finish_rounding(T x, T scaled, T whole, T unscaled, thread uint& fault) {
  const bool stays = !float_is_finite(x) | (float_is_finite(scaled) & (whole == scaled));
  fault = !stays & !float_is_finite(unscaled);
  return stays ? x : unscaled;
}

// To a multiple of 1 / `factor`.
template <typename T>
inline T op_round_float_to_fraction(T x, f64 factor, ulong mode, thread uint& fault) {
  const T scaled = x * convert<T>(factor);
  const T whole = rounded_to_whole(scaled, mode);
  return finish_rounding(x, scaled, whole, whole / convert<T>(factor), fault);
}

template <typename T>
inline T op_round_float(T x, f64 multiple, ulong mode, thread uint& fault) {
  const T scaled = x / convert<T>(multiple);
  const T whole = rounded_to_whole(scaled, mode);
  return finish_rounding(x, scaled, whole, whole * convert<T>(multiple), fault);
}

// `powers` holds 10^0 to 10^last.
template <typename T>
inline T op_round_float_by_row(T x, int digits, device const f64* powers, ulong last, ulong mode, thread uint& fault) {
  const f64 power = powers[min(size_of_integer(digits), last)];
  return digits >= 0 ? op_round_float_to_fraction(x, power, mode, fault) : op_round_float(x, power, mode, fault);
}

// A multiple of 0 stands for one that the type cannot hold, and is fault 2.
template <typename T>
inline T op_round_integer(T x, ulong multiple, ulong mode, thread uint& fault) {
  const bool negative = x < T(0);
  const ulong size = size_of_integer(x);
  const ulong count = size / max(multiple, 1ul);
  const ulong part = size - count * multiple;
  const bool away = rounds_away(mode, part >= multiple - part, part > multiple - part, count & 1, negative);
  const ulong inner = size - part;
  const ulong step = away & (part != 0) ? multiple : 0ul;
  fault = multiple == 0 ? 2 : step > ulong(IntegerLimits<T>::highest()) + ulong(negative) - inner ? 1 : 0;
  return T(negative ? 0 - (inner + step) : inner + step);
}

// `powers` holds 10^0 to 10^last, the largest that the type holds.
template <typename T>
inline T op_round_integer_by_row(T x, int digits, device const ulong* powers, ulong last, ulong mode,
                                 thread uint& fault) {
  const ulong dropped = size_of_integer(min(digits, 0));
  return op_round_integer(x, dropped > last ? 0ul : powers[dropped], mode, fault);
}

// The result fits its precision if its size is below `bound`. A multiple of 0 is fault 2, as above.
template <uint N>
inline Wide<N> op_round_decimal(Wide<N> x, Wide<N> multiple, Wide<N> bound, ulong mode, thread uint& fault) {
  const bool negative = wide_is_negative(x);
  const WideDivision<N> parts = wide_divide_unsigned(wide_magnitude(x), multiple);
  const Wide<N> part = parts.remainder;
  const Wide<N> rest = multiple - part;
  const bool away = rounds_away(mode, rest <= part, rest < part, parts.quotient.word[0] & 1, negative);
  const Wide<N> size = away && !wide_is_zero(part) ? wide_magnitude(x) + rest : wide_magnitude(x) - part;
  fault = wide_is_zero(multiple) ? 2 : !wide_is_below(size, bound) ? 1 : 0;
  return wide_negated_if(negative, size);
}

// `powers` holds 10^0 to 10^precision.
template <uint N>
inline Wide<N> op_round_decimal_by_row(Wide<N> x, int digits, device const Wide<N>* powers, long precision, long scale,
                                       ulong mode, thread uint& fault) {
  const long dropped = max(scale - long(digits), 0l);
  Wide<N> multiple = zero<Wide<N>>();
  if (dropped < precision) multiple = powers[dropped];
  return op_round_decimal(x, multiple, powers[precision], mode, fault);
}

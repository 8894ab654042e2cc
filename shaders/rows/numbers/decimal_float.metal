// Between decimals and floats, correctly rounded. `power` is 10^scale where a float64 holds that exactly, and
// otherwise NaN. Everyday values need only that; the others go through their digits.

#include "rows/numbers/decimal.metal"
#include "rows/numbers/digits.metal"

template <typename To, uint N>
NO_INLINE To long_decimal_to_float(Wide<N> x, long scale, device const Wide<2>* tens) {
  digits::LongNumber number;
  digits::set_decimal(number, wide_magnitude(x), scale);
  const ulong sign = wide_is_negative(x) ? float_sign_mask<To>() : 0ul;
  return FloatFormat<To>::from_bits(sign | digits::nearest_to<To>(number, tens));
}

template <typename To, uint N>
inline To op_decimal_to_float(Wide<N> x, long scale, f64 power, device const Wide<2>* tens, thread Detour& detour) {
  const long low = long(x.word[0]);
  const f64 quotient = convert<f64>(low) / power;
  const bool exact_operands = (to_wide<N>(low) == x) & (size_of_integer(low) <= 1ul << 53) & !float_is_nan(power);
  // Rounding again can go wrong only from half way between two float32s.
  const bool rounds_once = (sizeof(To) == 8) | ((f64_bits(quotient) & 0x1ffffffful) != 0x10000000ul);
  if (takes(detour, !(exact_operands & rounds_once))) return long_decimal_to_float<To>(x, scale, tens);
  return convert<To>(quotient);
}

// Too many digits give a size that no precision holds.
template <uint N>
NO_INLINE Wide<N> long_float_to_decimal(f64 size, long precision, long scale, Wide<N> bound) {
  if (!float_is_finite(size)) return bound;
  digits::LongNumber number;
  digits::set_binary(number, binary_number<f64>(f64_bits(size)));
  const digits::Cut<N> cut = digits::cut_to<N>(number, precision, scale);
  if (cut.too_large) return bound;
  const bool up = cut.first_dropped + uint(cut.more_dropped || (cut.size.word[0] & 1)) > 5;
  return cut.size + to_wide<N>(uint(up));
}

// Ties go to even. `bound` is 10^precision. A value that does not fit gives 0, and is a fault if `checked`.
template <typename To, typename From, uint N>
inline To op_float_to_decimal(From x, long precision, long scale, f64 power, Wide<N> bound, bool checked,
                              thread Detour& detour, thread uint& fault) {
  const f64 value = f64_abs(convert<f64>(x));
  const f64 product = value * power;
  const bool is_short = product < f64_power_of_two(52);
  // What the product lost matters only if it then looks like a tie.
  const f64 lost = f64_fma(value, power, -product);
  const bool false_tie = (product - f64_floor(product) == f64_of(0.5f)) & (lost != zero<f64>());
  const f64 whole = !false_tie ? f64_rint(product) : lost > zero<f64>() ? f64_ceil(product) : f64_floor(product);
  Wide<N> size = to_wide<N>(convert<long>(is_short ? whole : zero<f64>()));
  if (takes(detour, !is_short)) size = long_float_to_decimal(value, precision, scale, bound);
  const bool fits = wide_is_below(size, bound);
  fault = checked & !fits;
  return Resized<To>::of(fits ? wide_negated_if(float_has_sign(x), size) : zero<Wide<N>>());
}

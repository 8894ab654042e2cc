// Exponentials, logarithms, powers and roots. Special values are selected rather than branched on, so that the CPU
// vectorises all of it.

#include "rows/numbers/coefficients.metal"

namespace elementary {

// The number 2^exponent * (1 + excess).
struct Exponential {
  long exponent;
  Pair excess;
};

// e^x, for x between -750 and 750.
LONG_F64 Exponential exponential_of(Pair x) {
  const Whole doublings = nearest_whole(x.high, log2_e().high);
  const f64 r = multiply_add(-doublings.value, ln_2().high, x.high);
  const f64 r_low = multiply_add(-doublings.value, ln_2().low, x.low);
  const Pair half_square = exact_product(r, r * f64_of(0.5f));
  const Pair lead = ordered_sum(r, half_square.high);
  const f64 tail = multiply_add(r * r * r, exp_tail(r), lead.low + half_square.low);
  return Exponential{doublings.integer, ordered_sum(lead.high, tail + multiply_add(r_low, lead.high + tail, r_low))};
}

LONG_F64 Pair one_plus(Pair x) {
  const Pair sum = ordered_sum(f64_of(1.0f), x.high);
  return Pair{sum.high, sum.low + x.low};
}

inline f64 value_of(Exponential e) { return scaled(value_of(one_plus(e.excess)), e.exponent); }

// 2^-exponent, where that is large enough to matter.
inline f64 unit_beside(Exponential e) { return f64_power_of_two(e.exponent < 200 ? -e.exponent : -200); }

// (e^x - 1) / 2^exponent.
LONG_F64 Pair less_one(Exponential e) { return sum_of(exact_sum(f64_of(1.0f), -unit_beside(e)), e.excess); }

LONG_F64 f64 exp_of(f64 x) { return value_of(exponential_of(pair_of(clamped(x, -750.0f, 750.0f)))); }

LONG_F64 f64 expm1_of(f64 x) {
  const Exponential e = exponential_of(pair_of(clamped(x, -40.0f, 750.0f)));
  return float_with_sign_of(scaled(value_of(less_one(e)), e.exponent), x);
}

// The number 2^exponent * (1 + s) / (1 - s), with |s| < 0.172. The logarithm of that fraction is 2 atanh s.
struct LogArgument {
  f64 exponent;
  Pair s;
};

// Of a positive finite x.
LONG_F64 LogArgument log_argument(f64 x) {
  const bool subnormal = x < f64_power_of_two(-1022);
  const ulong lowest = f64_bits(root_of_half());
  const ulong bits = f64_bits(x * f64_of(subnormal ? 18014398509481984.0f : 1.0f)) + (f64_bits(f64_of(1.0f)) - lowest);
  const f64 field = f64_from_bits(f64_bits(f64_power_of_two(52)) | bits >> 52) - f64_power_of_two(52);
  const f64 f = f64_from_bits((bits & ((1ul << 52) - 1)) + lowest) - f64_of(1.0f);
  const f64 inverse = f64_of(1.0f) / (f + f64_of(2.0f));
  const f64 s = f * inverse;
  return LogArgument{field - (subnormal ? f64_of(1077.0f) : f64_of(1023.0f)),
                     Pair{s, multiply_add(-s, f, f - (s + s)) * inverse}};
}

LONG_F64 Pair plus_doublings(f64 count, Pair rest) {
  const Pair lead = exact_product(count, ln_2().high);
  return ordered_sum_of(Pair{lead.high, multiply_add(count, ln_2().low, lead.low)}, rest);
}

// To about 58 bits. The low part may be a hundredth of the high one.
LONG_F64 Pair log_pair(f64 x) {
  const LogArgument of = log_argument(x);
  const f64 square = of.s.high * of.s.high;
  const f64 low = multiply_add(of.s.low + of.s.low, square, of.s.low + of.s.low);
  return plus_doublings(of.exponent,
                        Pair{of.s.high + of.s.high, multiply_add(of.s.high * square, log_tail(square), low)});
}

// To about 68 bits, and normalised: a power multiplies the error by up to 750.
LONG_F64 Pair precise_log_pair(f64 x) {
  const LogArgument of = log_argument(x);
  const Pair square = product_of(of.s, of.s);
  const Pair third = ordered_sum_of(two_fifths(), pair_of(square.high * log_far_tail(square.high)));
  const Pair second = ordered_sum_of(two_thirds(), product_of(square, third));
  const Pair twice = Pair{of.s.high + of.s.high, of.s.low + of.s.low};
  return normalised(plus_doublings(of.exponent, ordered_sum_of(twice, product_of(product_of(square, of.s), second))));
}

// Of a normalised pair.
LONG_F64 f64 log_of_pair(Pair x) {
  const Pair lead = log_pair(x.high);
  return lead.high + (lead.low + x.low / x.high);
}

inline bool has_finite_log(f64 x) { return (x > zero<f64>()) & (x < f64_infinity()); }

// `log` is right wherever it should be finite.
inline f64 log_or_limit(f64 x, f64 log) {
  return has_finite_log(x) ? log : x == zero<f64>() ? -f64_infinity() : x > zero<f64>() ? x : f64_nan();
}

LONG_F64 f64 ln_of(f64 x) { return log_or_limit(x, value_of(log_pair(x))); }
LONG_F64 f64 log2_of(f64 x) { return log_or_limit(x, value_of(product_of(log_pair(x), log2_e()))); }
LONG_F64 f64 log10_of(f64 x) { return log_or_limit(x, value_of(product_of(log_pair(x), log10_e()))); }

LONG_F64 f64 log1p_of(f64 x) {
  const Pair sum = exact_sum(f64_of(1.0f), x);
  const f64 log = log_or_limit(sum.high, log_of_pair(sum));
  return f64_abs(x) < f64_power_of_two(-30) ? multiply_add(x * x, f64_of(-0.5f), x) : log;
}

// As in Arrow, the logarithm of 0 is minus infinity in every base above 0.
LONG_F64 f64 logb_of(f64 x, f64 base) {
  const Pair above = normalised(log_pair(x));
  const Pair below = normalised(log_pair(base));
  const bool ordinary = has_finite_log(x) & has_finite_log(base) & (above.high * below.high != zero<f64>());
  const f64 special = log_or_limit(x, above.high) / log_or_limit(base, below.high);
  const f64 of_zero = base <= zero<f64>() ? f64_nan() : -f64_infinity();
  return ordinary ? value_of(quotient_of(above, below)) : x == zero<f64>() ? of_zero : special;
}

LONG_F64 f64 power_of(f64 x, f64 y) {
  const f64 one = f64_of(1.0f);
  const f64 size = f64_abs(x);
  const Pair log = precise_log_pair(size);
  const f64 lead = log_or_limit(size, log.high) * y;
  const f64 bounded = clamped(lead, -750.0f, 750.0f);
  const f64 low = multiply_add(log.low, y, multiply_add(log.high, y, -lead));
  const f64 power = value_of(exponential_of(Pair{bounded, bounded == lead ? low : zero<f64>()}));

  const bool whole = f64_trunc(y) == y;
  const bool odd = whole & (f64_trunc(y * f64_of(0.5f)) != y * f64_of(0.5f));
  const bool is_one = (y == zero<f64>()) | (x == one) | ((size == one) & (f64_abs(y) == f64_infinity()));
  const bool undefined = has_finite_log(-x) & !whole;
  return is_one ? one : undefined ? f64_nan() : float_with_sign_of(power, odd ? x : one);
}

inline f64 sqrt_of(f64 x) { return f64_sqrt(x); }

LONG_F64 f64 hypot_of(f64 x, f64 y) {
  const f64 larger = f64_abs(x) < f64_abs(y) ? f64_abs(y) : f64_abs(x);
  const long shift = larger > f64_power_of_two(400) ? -600 : larger < f64_power_of_two(-400) ? 700 : 0;
  const f64 a = x * f64_power_of_two(shift);
  const f64 b = y * f64_power_of_two(shift);
  const f64 root = value_of(root_of(sum_of(exact_product(a, a), exact_product(b, b))));
  return float_is_infinite(x) | float_is_infinite(y) ? f64_infinity() : root * f64_power_of_two(-shift);
}

}  // namespace elementary

OVER_F64(exp)
OVER_F64(expm1)
OVER_F64(ln)
OVER_F64(log2)
OVER_F64(log10)
OVER_F64(log1p)
OVER_F64(sqrt)
OVER_TWO_F64(logb)
OVER_TWO_F64(power)
OVER_TWO_F64(hypot)

// These two pass x on to a checked function. NaN is in every domain.
template <typename T>
inline T op_in_domain(T x, f64 lowest, f64 highest, thread uint& fault) {
  fault = (convert<f64>(x) < lowest) | (convert<f64>(x) > highest);
  return x;
}

template <typename T>
inline T op_both_positive(T x, T y, thread uint& fault) {
  fault = (x <= zero<T>()) | (y <= zero<T>());
  return x;
}

// The hyperbolic functions and their inverses, from the exponential and the logarithm in pairs.

#include "rows/numbers/exponential.metal"

namespace elementary {

// With m = e^x - 1, twice the result is m + m / e^x, in which nothing cancels.
LONG_F64 f64 sinh_of(f64 x) {
  const Exponential e = exponential_of(pair_of(clamped(f64_abs(x), 0.0f, 750.0f)));
  const Pair m = less_one(e);
  const Pair ratio = quotient_of(m, one_plus(e.excess));
  const Pair twice = sum_of(m, Pair{ratio.high * unit_beside(e), ratio.low * unit_beside(e)});
  return float_with_sign_of(scaled(value_of(twice), e.exponent - 1), x);
}

LONG_F64 f64 cosh_of(f64 x) {
  const Exponential e = exponential_of(pair_of(clamped(f64_abs(x), 0.0f, 750.0f)));
  const Pair growing = one_plus(e.excess);
  const Pair fading = quotient_of(pair_of(unit_beside(e) * unit_beside(e)), growing);
  return scaled(value_of(ordered_sum_of(growing, fading)), e.exponent - 1);
}

LONG_F64 f64 tanh_of(f64 x) {
  const Exponential e = exponential_of(pair_of(clamped(f64_abs(x + x), 0.0f, 50.0f)));
  const Pair plus_one = sum_of(one_plus(e.excess), pair_of(unit_beside(e)));
  const f64 size = value_of(quotient_of(less_one(e), plus_one));
  return f64_abs(x) < f64_power_of_two(-28) ? x : float_with_sign_of(size, x);
}

// ln(x + sqrt(x^2 + offset)). For a large x that is ln(x) + ln(2), which cannot overflow.
LONG_F64 f64 log_of_sum_with_root(f64 x, float offset) {
  const bool large = x > f64_power_of_two(30);
  const Pair root = root_of(normalised(sum_of(exact_product(x, x), pair_of(f64_of(offset)))));
  const Pair sum = either_pair(large, pair_of(x), sum_of(root, pair_of(x)));
  const Pair log = sum_of(log_pair(sum.high), either_pair(large, ln_2(), pair_of(sum.low / sum.high)));
  return log_or_limit(sum.high, value_of(log));
}

LONG_F64 f64 asinh_of(f64 x) {
  const f64 size = log_of_sum_with_root(f64_abs(x), 1.0f);
  return f64_abs(x) < f64_power_of_two(-28) ? x : float_with_sign_of(size, x);
}

LONG_F64 f64 acosh_of(f64 x) {
  const f64 result = log_of_sum_with_root(x, -1.0f);
  return x < f64_of(1.0f) ? f64_nan() : result;
}

LONG_F64 f64 atanh_of(f64 x) {
  const f64 one = f64_of(1.0f);
  const f64 size = f64_abs(x);
  const f64 inside = log_of_pair(quotient_of(ordered_sum(one, size), ordered_sum(one, -size))) * f64_of(0.5f);
  const f64 result = size < one ? inside : size == one ? f64_infinity() : f64_nan();
  return size < f64_power_of_two(-28) ? x : float_with_sign_of(result, x);
}

}  // namespace elementary

OVER_F64(sinh)
OVER_F64(cosh)
OVER_F64(tanh)
OVER_F64(asinh)
OVER_F64(acosh)
OVER_F64(atanh)

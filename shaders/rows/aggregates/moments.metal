// Statistics from the sums of powers of deviations. The deviations are taken from a rounded mean, so each formula
// first moves them to the true one, which lies at their own mean.

#include "rows/aggregates/exact.metal"
#include "rows/core/wide.metal"

inline f64 op_deviation(f64 x, f64 centre) { return x - centre; }
// The group of a dropped row can be anything.
inline f64 op_group_centre(device const f64* centres, uint group, uint last) { return centres[min(group, last)]; }
inline f64 op_times(f64 x, f64 y) { return x * y; }

inline f64 central_product(f64 n, f64 sum_x, f64 sum_y, f64 sum_xy) { return sum_xy - sum_x * (sum_y / n); }

// The same for 32-bit integers, correctly rounded. The sum of their products comes in halves.
inline f64 op_integer_central_product(ulong count, long sum_x, long sum_y, long upper, ulong lower) {
  const Wide<2> sum_xy = Wide<2>{{ulong(upper) << 32, ulong(upper >> 32)}} + Wide<2>{{lower, 0}};
  const Wide<2> scaled = Wide<2>{{count, 0}} * sum_xy - to_wide<2>(sum_x) * to_wide<2>(sum_y);
  return rounded_quotient(scaled.word[0], scaled.word[1], 0, uint(count));
}

inline Wide<2> times_two_to(Wide<2> x, int power) {
  const ulong bit = 1ul << power % 64;
  return x * Wide<2>{{power < 64 ? bit : 0, power >= 64 && power < 128 ? bit : 0}};
}

// A group's sum as `op_exact_total` reads it, less `count` times its rounded mean. That is far smaller than either, so
// their high bits may wrap.
inline f64 op_exact_remainder(device const ulong* cells, uint group, uint stride, uint cell, bool condensed,
                              long common, ulong count, f64 mean) {
  device const ulong* own = cells + ulong(group) * stride + cell;
  const int exponent = int(condensed ? long(own[2]) : common);
  if (exponent >= TOTAL_ABOVE) return mean;
  const ulong bits = f64_bits(mean);
  const int biased = int(bits << 1 >> 53);
  const long digits = long(bits << 12 >> 12 | ulong(biased != 0) << 52);
  const int last_bit = max(biased, 1) - 1075;
  const int lower = min(exponent, last_bit);
  const Wide<2> taken = to_wide<2>(bits >> 63 ? -digits : digits) * to_wide<2>(count);
  const Wide<2> rest =
      times_two_to(Wide<2>{{own[0], own[1]}}, exponent - lower) - times_two_to(taken, last_bit - lower);
  return rounded_quotient(rest.word[0], rest.word[1], lower, 1);
}

// Rounding must not leave it negative, and squares that overflowed must not cancel to NaN.
inline f64 central_square(f64 n, f64 s1, f64 s2) {
  const f64 m2 = f64_bits(s2) == 0x7ff0ul << 48 ? s2 : central_product(n, s1, s1, s2);
  return m2 < convert<f64>(0) ? convert<f64>(0) : m2;
}

inline f64 op_variance(ulong count, f64 s1, f64 s2, long ddof) {
  return central_square(convert<f64>(count), s1, s2) / convert<f64>(long(count) - ddof);
}

inline f64 op_stddev(ulong count, f64 s1, f64 s2, long ddof) { return f64_sqrt(op_variance(count, s1, s2, ddof)); }

inline f64 op_skew(ulong count, f64 s1, f64 s2, f64 s3, bool biased) {
  const f64 n = convert<f64>(count);
  const f64 shift = s1 / n;
  const f64 variance = central_square(n, s1, s2) / n;
  const f64 m3 = s3 - shift * (convert<f64>(3) * s2 - convert<f64>(2) * shift * s1);
  const f64 skew = m3 / n / variance / f64_sqrt(variance);
  return biased ? skew : skew * f64_sqrt(n * (n - convert<f64>(1))) / (n - convert<f64>(2));
}

inline f64 op_kurtosis(ulong count, f64 s1, f64 s2, f64 s3, f64 s4, bool biased) {
  const f64 n = convert<f64>(count);
  const f64 one = convert<f64>(1);
  const f64 three = convert<f64>(3);
  const f64 shift = s1 / n;
  const f64 variance = central_square(n, s1, s2) / n;
  const f64 m4 = s4 - shift * (convert<f64>(4) * s3 - shift * (convert<f64>(6) * s2 - three * shift * s1));
  const f64 ratio = m4 / n / variance / variance;
  if (biased) return ratio - three;
  return ((n + one) * ratio - three * (n - one)) * (n - one) / ((n - convert<f64>(2)) * (n - three));
}

inline f64 op_correlation(ulong count, f64 sx, f64 sy, f64 sxx, f64 syy, f64 sxy) {
  const f64 n = convert<f64>(count);
  const f64 one = convert<f64>(1);
  const f64 r =
      central_product(n, sx, sy, sxy) / f64_sqrt(central_square(n, sx, sxx)) / f64_sqrt(central_square(n, sy, syy));
  return r > one ? one : r < -one ? -one : r;
}

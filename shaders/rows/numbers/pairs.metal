// Numbers of about 106 bits, as the unevaluated sum of two float64s. The elementary functions keep their leading terms
// in these, so that only the last addition rounds by much.

#include "rows/core/floats.metal"
#include "rows/core/values.metal"

namespace elementary {

struct Pair {
  f64 high;
  f64 low;
};

inline Pair pair_of(f64 x) { return Pair{x, zero<f64>()}; }
inline f64 value_of(Pair x) { return x.high + x.low; }
inline Pair negative_of(Pair x) { return Pair{-x.high, -x.low}; }
inline Pair either_pair(bool first, Pair x, Pair y) { return Pair{first ? x.high : y.high, first ? x.low : y.low}; }

LONG_F64 f64 multiply_add(f64 x, f64 y, f64 z) { return f64_fma(x, y, z); }

// Exact, provided that x is zero or at least as large as y.
LONG_F64 Pair ordered_sum(f64 x, f64 y) {
  const f64 sum = x + y;
  return Pair{sum, y - (sum - x)};
}

LONG_F64 Pair exact_sum(f64 x, f64 y) {
  const f64 sum = x + y;
  const f64 y_part = sum - x;
  return Pair{sum, (x - (sum - y_part)) + (y - y_part)};
}

LONG_F64 Pair exact_product(f64 x, f64 y) {
  const f64 product = x * y;
  return Pair{product, multiply_add(x, y, -product)};
}

inline Pair normalised(Pair x) { return ordered_sum(x.high, x.low); }

LONG_F64 Pair sum_of(Pair x, Pair y) {
  const Pair sum = exact_sum(x.high, y.high);
  return Pair{sum.high, sum.low + (x.low + y.low)};
}

// As for `ordered_sum`, x is zero or the larger.
LONG_F64 Pair ordered_sum_of(Pair x, Pair y) {
  const Pair sum = ordered_sum(x.high, y.high);
  return Pair{sum.high, sum.low + (x.low + y.low)};
}

LONG_F64 Pair product_of(Pair x, Pair y) {
  const Pair product = exact_product(x.high, y.high);
  return Pair{product.high, multiply_add(x.high, y.low, multiply_add(x.low, y.high, product.low))};
}

// The divisor is normalised.
LONG_F64 Pair quotient_of(Pair x, Pair y) {
  const f64 inverse = f64_of(1.0f) / y.high;
  const f64 quotient = x.high * inverse;
  return Pair{quotient, multiply_add(-quotient, y.low, multiply_add(-quotient, y.high, x.high) + x.low) * inverse};
}

// Of a normalised pair.
LONG_F64 Pair root_of(Pair x) {
  const f64 root = f64_sqrt(x.high);
  const f64 correction = (multiply_add(-root, root, x.high) + x.low) / (root + root);
  return Pair{root, root > zero<f64>() ? correction : zero<f64>()};
}

// A whole number, both as a float and as an integer.
struct Whole {
  f64 value;
  long integer;
};

// The whole number nearest to x * y, which must be below 2^51. Added to 1.5 * 2^52, it lands in the low bits, and
// that needs no conversion, which older vector units lack.
LONG_F64 Whole nearest_whole(f64 x, f64 y) {
  const f64 shifter = f64_of(6755399441055744.0f);
  const f64 shifted = multiply_add(x, y, shifter);
  return Whole{shifted - shifter, long(f64_bits(shifted) - f64_bits(shifter))};
}

// NaN stays NaN.
inline f64 clamped(f64 x, float lowest, float highest) {
  return x < f64_of(lowest) ? f64_of(lowest) : x > f64_of(highest) ? f64_of(highest) : x;
}

// x * 2^exponent, in two steps, so that the exponent can reach the subnormals and infinity.
// Beside a NaN the exponent is any number, so its sums wrap.
LONG_F64 f64 scaled(f64 x, long exponent) {
  const long first = long((ulong(exponent) + 2048) >> 1) - 1024;
  return x * f64_power_of_two(first) * f64_power_of_two(long(ulong(exponent) - ulong(first)));
}

}  // namespace elementary

// Declares a row function that computes in float64, so a float32 result is all but correctly rounded.
#define OVER_F64(name)                                         \
  template <typename T>                                        \
  inline T op_##name(T x) {                                    \
    return convert<T>(elementary::name##_of(convert<f64>(x))); \
  }
#define OVER_TWO_F64(name)                                                      \
  template <typename T>                                                         \
  inline T op_##name(T x, T y) {                                                \
    return convert<T>(elementary::name##_of(convert<f64>(x), convert<f64>(y))); \
  }

// The trigonometric functions and their inverses.

#include "rows/numbers/coefficients.metal"
#include "rows/core/wide.metal"

namespace elementary {

// The angle quarters * pi / 2 + rest, where the rest is at most pi / 4. Only the low two bits of `quarters` are kept.
struct Angle {
  long quarters;
  Pair rest;
};

// Below 2^40, three floats of pi / 2 leave 58 good bits even where the rest is smallest.
LONG_F64 Angle reduced_angle(f64 x) {
  const Whole quarters = nearest_whole(x, two_over_pi());
  const Pair second = exact_product(-quarters.value, half_pi().low);
  const Pair rest = exact_sum(multiply_add(-quarters.value, half_pi().high, x), second.high);
  const f64 low = multiply_add(-quarters.value, half_pi_rest(), rest.low + second.low);
  return Angle{quarters.integer, ordered_sum(rest.high, low)};
}

// Payne and Hanek's reduction of a positive finite angle. The bits of 2 / pi that come before a window of 192 add only
// whole turns.
NO_INLINE Angle reduced_huge_angle(f64 x) {
  const BinaryNumber exact = binary_number<f64>(f64_bits(x));
  const uint first = uint(exact.exponent + 62);
  Wide<3> window;
  for (uint i = 0; i < 3; i++) {
    const uint word = first / 64 + 2 - i;
    window.word[i] = TWO_OVER_PI_BITS[word] << first % 64 | TWO_OVER_PI_BITS[word + 1] >> 1 >> (63 - first % 64);
  }
  const Wide<3> turns = window * to_wide<3>(exact.significand);
  // Without the two bits that count quarters, what is left is a signed fraction of one. Each piece fits a float.
  const ulong top = turns.word[2] << 2 | turns.word[1] >> 62;
  const ulong next = turns.word[1] << 2 | turns.word[0] >> 62;
  const Pair lead = exact_sum(convert<f64>(long(top) >> 22) * f64_power_of_two(-42),
                              convert<f64>((top << 42 | next >> 22) >> 20) * f64_power_of_two(-86));
  const Pair part = ordered_sum(lead.high, lead.low + convert<f64>(next << 22 >> 22) * f64_power_of_two(-128));
  return Angle{long((turns.word[2] + (1ul << 61)) >> 62), normalised(product_of(part, half_pi()))};
}

inline Angle angle_of(f64 x, thread Detour& detour) {
  const f64 size = f64_abs(x);
  Angle angle = reduced_angle(size);
  if (takes(detour, (size >= f64_power_of_two(40)) & (size < f64_infinity()))) angle = reduced_huge_angle(size);
  return angle;
}

LONG_F64 Pair sine_of_rest(Pair r) {
  const f64 square = r.high * r.high;
  const f64 low = multiply_add(r.low * square, f64_of(-0.5f), r.low);
  return Pair{r.high, multiply_add(r.high * square, sin_tail(square), low)};
}

LONG_F64 Pair cosine_of_rest(Pair r) {
  const Pair square = exact_product(r.high, r.high);
  const Pair lead = ordered_sum(f64_of(1.0f), square.high * f64_of(-0.5f));
  const f64 low = multiply_add(-r.high, r.low, multiply_add(square.low, f64_of(-0.5f), lead.low));
  return Pair{lead.high, multiply_add(square.high * square.high, cos_tail(square.high), low)};
}

inline f64 flipped(f64 x, ulong sign_bit) { return f64_from_bits(f64_bits(x) ^ (sign_bit & float_sign_mask<f64>())); }

LONG_F64 f64 sine_of(long quarters, Pair rest) {
  const f64 size = value_of(either_pair(quarters & 1, cosine_of_rest(rest), sine_of_rest(rest)));
  return flipped(size, ulong(quarters) << 62);
}

LONG_F64 f64 tangent_of(Angle angle) {
  const Pair sine = normalised(sine_of_rest(angle.rest));
  const Pair cosine = normalised(cosine_of_rest(angle.rest));
  const bool odd = angle.quarters & 1;
  const f64 size = value_of(quotient_of(either_pair(odd, cosine, sine), either_pair(odd, sine, cosine)));
  return flipped(size, ulong(angle.quarters) << 63);
}

// `count` times pi / 2, for 0, 0.5, 1 or 2.
inline Pair quarter_turns(f64 count) { return Pair{half_pi().high * count, half_pi().low * count}; }

LONG_F64 f64 atan2_of(f64 y, f64 x) {
  const f64 one = f64_of(1.0f);
  const bool steep = f64_abs(y) > f64_abs(x);
  const f64 least = steep ? f64_abs(x) : f64_abs(y);
  const f64 most = steep ? f64_abs(y) : f64_abs(x);
  // Scaled, so that neither the sum nor the reciprocal overflows and no remainder is subnormal.
  const f64 scale = most < f64_power_of_two(300) ? f64_power_of_two(600) : f64_power_of_two(-32);
  const bool infinite = most == f64_infinity();
  const f64 a = !infinite ? least * scale : least == most ? one : least * zero<f64>();
  const f64 b = infinite | (most == zero<f64>()) ? one : most * scale;

  // Past pi / 8 the angle is measured from the diagonal.
  const bool diagonal = a > b * tan_of_eighth_pi();
  const Pair t = quotient_of(ordered_sum(diagonal ? -b : zero<f64>(), a), ordered_sum(b, diagonal ? a : zero<f64>()));
  const f64 square = t.high * t.high;
  const f64 low = multiply_add(t.high * square, atan_tail(square), multiply_add(-t.low, square, t.low));
  const Pair octant = ordered_sum_of(quarter_turns(diagonal ? f64_of(0.5f) : zero<f64>()), Pair{t.high, low});

  const bool backward = long(f64_bits(x)) < 0;
  const Pair start = quarter_turns(steep ? one : backward ? f64_of(2.0f) : zero<f64>());
  const Pair angle = ordered_sum_of(start, either_pair(steep != backward, negative_of(octant), octant));
  return float_with_sign_of(value_of(angle), y);
}

inline f64 atan_of(f64 x) { return atan2_of(x, f64_of(1.0f)); }

// Up to a half, the arcsine of the size. Above it, the arccosine, which is 2 asin(sqrt((1 - size) / 2)).
LONG_F64 Pair small_arc(f64 size, bool above_half) {
  const f64 square = above_half ? multiply_add(size, f64_of(-0.5f), f64_of(0.5f)) : size * size;
  const Pair s = either_pair(above_half, root_of(pair_of(square)), pair_of(size));
  const f64 low = multiply_add(s.high * square, asin_tail(square), multiply_add(s.low * square, f64_of(0.5f), s.low));
  return either_pair(above_half, Pair{s.high + s.high, low + low}, Pair{s.high, low});
}

LONG_F64 f64 asin_of(f64 x) {
  const bool above_half = f64_abs(x) > f64_of(0.5f);
  const Pair arc = small_arc(f64_abs(x), above_half);
  return float_with_sign_of(value_of(either_pair(above_half, ordered_sum_of(half_pi(), negative_of(arc)), arc)), x);
}

LONG_F64 f64 acos_of(f64 x) {
  const bool above_half = f64_abs(x) > f64_of(0.5f);
  const bool backward = x < zero<f64>();
  const Pair arc = small_arc(f64_abs(x), above_half);
  const Pair start = quarter_turns(!above_half ? f64_of(1.0f) : backward ? f64_of(2.0f) : zero<f64>());
  return value_of(ordered_sum_of(start, either_pair(above_half == backward, negative_of(arc), arc)));
}

}  // namespace elementary

template <typename T>
inline T op_sin(T x, thread Detour& detour) {
  const elementary::Angle angle = elementary::angle_of(convert<f64>(x), detour);
  return convert<T>(elementary::flipped(elementary::sine_of(angle.quarters, angle.rest), f64_bits(convert<f64>(x))));
}

template <typename T>
inline T op_cos(T x, thread Detour& detour) {
  const elementary::Angle angle = elementary::angle_of(convert<f64>(x), detour);
  return convert<T>(elementary::sine_of(angle.quarters + 1, angle.rest));
}

template <typename T>
inline T op_tan(T x, thread Detour& detour) {
  const f64 tangent = elementary::tangent_of(elementary::angle_of(convert<f64>(x), detour));
  return convert<T>(elementary::flipped(tangent, f64_bits(convert<f64>(x))));
}

OVER_F64(asin)
OVER_F64(acos)
OVER_F64(atan)
OVER_TWO_F64(atan2)

// Numbers as decimal digits, which is where text, floats and decimals meet. Every conversion here is exact or correctly
// rounded. A source of digits is a type with a `DigitShape shape` and a `digit_at`.

#include "rows/core/floats.metal"
#include "rows/core/wide.metal"

namespace digits {

// As many as a ulong always holds.
enum : uint { LEAD_DIGITS = 19 };

// clang-format off
constant ulong POWERS[] = {
    1ul, 10ul, 100ul, 1000ul, 10000ul, 100000ul, 1000000ul, 10000000ul, 100000000ul, 1000000000ul, 10000000000ul,
    100000000000ul, 1000000000000ul, 10000000000000ul, 100000000000000ul, 1000000000000000ul, 10000000000000000ul,
    100000000000000000ul, 1000000000000000000ul, 10000000000000000000ul};
// clang-format on

// Zero has none.
inline uint count_of(ulong x) {
  const uint guess = (64 - uint(clz(x))) * 1233 >> 12;
  return guess + uint(x >= POWERS[guess]);
}

// The number 0.ddd * 10^point, with `count` digits of which the first is not zero.
struct DigitShape {
  uint count;
  long point;
  // The first LEAD_DIGITS of them, or all if there are fewer.
  ulong lead;
};

// Room for the 768 digits of a point half way between two float64s.
enum : uint { LIMB = 1000000000, LIMB_DIGITS = 9, MOST_LIMBS = 88 };

struct LongNumber {
  DigitShape shape;
  uint limbs;
  // Lowest first.
  uint limb[MOST_LIMBS];
};

// Counted from the first. Past the last there are zeros.
inline uint digit_at(thread const LongNumber& x, ulong place) {
  if (place >= x.shape.count) return 0;
  const uint power = x.shape.count - 1 - uint(place);
  return x.limb[power / LIMB_DIGITS] / uint(POWERS[power % LIMB_DIGITS]) % 10;
}

// The factor is at most 2^32.
inline void multiply_and_add(thread LongNumber& x, ulong factor, ulong carry) {
  for (uint i = 0; i < x.limbs || carry != 0; i++) {
    if (i == x.limbs) x.limb[x.limbs++] = 0;
    carry += x.limb[i] * factor;
    x.limb[i] = uint(carry % LIMB);
    carry /= LIMB;
  }
}

inline void set_scale(thread LongNumber& x, long scale) {
  const uint count = x.limbs == 0 ? 0 : (x.limbs - 1) * LIMB_DIGITS + count_of(x.limb[x.limbs - 1]);
  x.shape = DigitShape{count, long(count) - scale, 0};
  for (uint i = 0; i < min(count, uint(LEAD_DIGITS)); i++) x.shape.lead = x.shape.lead * 10 + digit_at(x, i);
}

template <uint N>
NO_INLINE void set_decimal(thread LongNumber& x, Wide<N> size, long scale) {
  x.limbs = 0;
  for (uint i = 2 * N; i-- > 0;) multiply_and_add(x, 1ul << 32, uint(size.word[i / 2] >> i % 2 * 32));
  set_scale(x, scale);
}

// 2^-n is 5^n / 10^n.
NO_INLINE void set_binary(thread LongNumber& x, BinaryNumber value) {
  x.limbs = 0;
  multiply_and_add(x, 1, value.significand);
  for (int left = value.exponent; left > 0; left -= 32) multiply_and_add(x, 1ul << min(left, 32), 0);
  for (int left = -value.exponent; left > 0; left -= 13) multiply_and_add(x, POWERS[min(left, 13)] >> min(left, 13), 0);
  set_scale(x, max(-value.exponent, 0));
}

// The table `tens` holds the first 128 bits of each power of ten from this one on, rounded down.
enum : int { FIRST_TEN = -345 };

// The power of two that an entry of `tens` is to be multiplied by.
inline int exponent_of_ten(int power) { return (power * 1741647 >> 19) - 127; }

// The first 64 bits of a number above 2^64, the last of which also stands for all the rest.
inline BinaryNumber leading_bits(Wide<3> x, int exponent) {
  if (x.word[2] == 0) {
    x = Wide<3>{{0, x.word[0], x.word[1]}};
    exponent -= 64;
  }
  const int shift = int(clz(x.word[2]));
  const bool inexact = (x.word[1] << shift | x.word[0]) != 0;
  return BinaryNumber{x.word[2] << shift | x.word[1] >> 1 >> (63 - shift) | ulong(inexact), exponent + 128 - shift};
}

// Negative, zero or positive, as the digits are below, at or above the binary number. Neither is zero.
template <typename Source>
NO_INLINE int compare_with(thread const Source& x, BinaryNumber value) {
  LongNumber y;
  set_binary(y, value);
  if (x.shape.point != y.shape.point) return x.shape.point < y.shape.point ? -1 : 1;
  for (uint i = 0; i < max(x.shape.count, y.shape.count); i++) {
    if (digit_at(x, i) != digit_at(y, i)) return int(digit_at(x, i)) - int(digit_at(y, i));
  }
  return 0;
}

// The bits of the nearest T. The leading digits and a power of ten bound the number closely from both sides, and only
// if the bounds round differently do all the digits decide.
template <typename T, typename Source>
inline ulong nearest_to(thread const Source& x, device const Wide<2>* tens) {
  if (x.shape.count == 0 || x.shape.point < FIRST_TEN + int(LEAD_DIGITS)) return 0;
  if (x.shape.point > 310) return float_infinity_bits<T>();
  const int power = int(x.shape.point) - int(min(x.shape.count, uint(LEAD_DIGITS)));
  const Wide<3> ten = {{tens[power - FIRST_TEN].word[0], tens[power - FIRST_TEN].word[1], 0}};
  const Wide<3> lower = to_wide<3>(x.shape.lead) * ten;
  Wide<3> upper = lower + to_wide<3>(x.shape.lead + 1);
  if (x.shape.count > LEAD_DIGITS) upper = upper + ten;
  const ulong bits = nearest_float_bits<T>(leading_bits(lower, exponent_of_ten(power)));
  if (bits == nearest_float_bits<T>(leading_bits(upper, exponent_of_ten(power)))) return bits;
  const BinaryNumber below = binary_number<T>(bits);
  const int side = compare_with(x, BinaryNumber{2 * below.significand + 1, below.exponent - 1});
  return bits + (side == 0 ? bits & 1 : ulong(side > 0));
}

// A decimal's digits, and what did not fit.
template <uint N>
struct Cut {
  Wide<N> size;
  bool too_large;
  uint first_dropped;
  bool more_dropped;
};

template <uint N, typename Source>
inline Cut<N> cut_to(thread const Source& x, long precision, long scale) {
  const long kept = x.shape.count == 0 ? 0 : x.shape.point + scale;
  Cut<N> cut = {zero<Wide<N>>(), kept > precision, 0, kept < 0};
  if (cut.too_large || kept < 0) return cut;
  for (long i = 0; i < kept; i++) cut.size = cut.size * to_wide<N>(10ul) + to_wide<N>(digit_at(x, ulong(i)));
  cut.first_dropped = digit_at(x, ulong(kept));
  for (long i = kept + 1; i < long(x.shape.count); i++) cut.more_dropped |= digit_at(x, ulong(i)) != 0;
  return cut;
}

}  // namespace digits

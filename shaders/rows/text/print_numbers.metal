// Numbers as text, laid out as Arrow does it.

#include "rows/numbers/digits.metal"
#include "rows/core/integers.metal"
#include "rows/core/sink.metal"

namespace digits {

// The last `count` digits, with zeros in front if need be.
inline void put_digits(thread Measurer& out, ulong, uint count) { out.size += count; }
inline void put_digits(thread Writer& out, ulong x, uint count) {
  for (uint i = count; i-- > 0; x /= 10) out.at[i] = uchar('0' + x % 10);
  out.at += count;
}

// Up to eight characters that are packed in a word, the first lowest.
template <typename Sink>
inline void put_letters(thread Sink& out, ulong letters) {
  for (; letters != 0; letters >>= 8) put(out, uchar(letters));
}

// With a sign if it is negative, and at least `least` digits.
template <typename Sink, typename T>
inline void put_integer(thread Sink& out, T x, uint least = 1) {
  if (x < T(0)) put(out, uchar('-'));
  put_digits(out, size_of_integer(x), max(count_of(size_of_integer(x)), least));
}

template <typename Sink>
inline void put_exponent(thread Sink& out, uchar letter, long exponent) {
  put(out, letter);
  if (exponent >= 0) put(out, uchar('+'));
  put_integer(out, exponent);
}

// The number significand * 10^exponent.
struct ShortNumber {
  ulong significand;
  int exponent;
};

// x * ten / 2^128, with the lowest bit set if that is not whole. The table's own error stays below what is tested.
inline ulong scaled_to_odd(Wide<3> ten, ulong x) {
  const Wide<3> product = ten * to_wide<3>(x);
  return product.word[2] | ulong(product.word[1] > 1);
}

// The fewest digits that read back as the same finite, positive float, and among those the nearest: Giulietti's
// Schubfach. At the chosen scale, the interval that rounds to the float holds at least one whole number and at most one
// multiple of ten. All values are kept in quarters.
template <typename T>
inline ShortNumber shortest(ulong bits, device const Wide<2>* tens) {
  const BinaryNumber x = binary_number<T>(bits);
  const bool nearer_below = x.significand == 1ul << FloatFormat<T>::FRACTION && bits != x.significand;
  const int exponent = (x.exponent * 1262611 - (nearer_below ? 524031 : 0)) >> 22;
  const int shift = x.exponent + exponent_of_ten(-exponent) + 128;
  device const Wide<2>* entry = tens + (-exponent - FIRST_TEN);
  const Wide<3> ten = Wide<3>{{entry->word[0], entry->word[1], 0}} + to_wide<3>(1ul);

  const ulong open = x.significand & 1;
  const ulong lowest = scaled_to_odd(ten, (4 * x.significand - 2 + ulong(nearer_below)) << shift) + open;
  const ulong middle = scaled_to_odd(ten, 4 * x.significand << shift);
  const ulong highest = scaled_to_odd(ten, (4 * x.significand + 2) << shift) - open;

  const ulong below = middle / 4;
  const ulong tenth = below / 10;
  const bool next_ten_fits = 40 * tenth + 40 <= highest;
  if (tenth > 0 && (lowest <= 40 * tenth) != next_ten_fits) return ShortNumber{tenth + next_ten_fits, exponent + 1};
  const bool next_fits = 4 * below + 4 <= highest;
  const bool up = (lowest <= 4 * below) != next_fits ? next_fits : middle + (below & 1) > 4 * below + 2;
  return ShortNumber{below + up, exponent};
}

inline ShortNumber without_trailing_zeros(ShortNumber x) {
  while (x.significand % 10000 == 0) x = ShortNumber{x.significand / 10000, x.exponent + 4};
  while (x.significand % 10 == 0) x = ShortNumber{x.significand / 10, x.exponent + 1};
  return x;
}

// With a point before the last `decimals` digits, if there are any.
template <typename Sink>
inline void put_with_point(thread Sink& out, ulong x, uint decimals) {
  const bool has_whole_part = decimals < count_of(x);
  put_integer(out, has_whole_part ? x / POWERS[decimals] : 0ul);
  if (decimals == 0) return;
  put(out, uchar('.'));
  put_digits(out, x, decimals);
}

}  // namespace digits

template <typename Sink>
inline void op_print_bool(bool x, thread Sink& out) {
  digits::put_letters(out, x ? 0x65757274ul : 0x65736c6166ul);
}

template <typename T, typename Sink>
inline void op_print_integer(T x, thread Sink& out) {
  digits::put_integer(out, x);
}

// Plain from 1e-6 up to 1e10, and otherwise with an exponent.
template <typename T, typename Sink>
inline void op_print_float(T x, device const Wide<2>* tens, thread Sink& out) {
  if (float_is_nan(x)) return digits::put_letters(out, 0x6e616eul);
  if (float_has_sign(x)) put(out, uchar('-'));
  if (float_is_infinite(x)) return digits::put_letters(out, 0x666e69ul);
  if (float_size_bits(x) == 0) return put(out, uchar('0'));
  const digits::ShortNumber number = digits::without_trailing_zeros(digits::shortest<T>(float_size_bits(x), tens));
  const int others = int(digits::count_of(number.significand)) - 1;
  const int magnitude = others + number.exponent;
  const bool plain = magnitude >= -6 && magnitude < 10;
  const ulong padded = number.significand * digits::POWERS[plain ? max(number.exponent, 0) : 0];
  digits::put_with_point(out, padded, uint(plain ? max(-number.exponent, 0) : others));
  if (!plain) digits::put_exponent(out, 'e', magnitude);
}

// Every digit is kept. A negative scale, or a value below 1e-6, takes an exponent.
template <uint N, typename Sink>
inline void op_print_decimal(Wide<N> x, long scale, thread Sink& out) {
  const Wide<N> size = wide_magnitude(x);
  if (wide_is_negative(x)) put(out, uchar('-'));
  if (wide_is_one_word(size) && scale >= 0 && scale <= 5 + long(max(digits::count_of(size.word[0]), 1u))) {
    return digits::put_with_point(out, size.word[0], uint(scale));
  }
  digits::LongNumber number;
  digits::set_decimal(number, size, scale);
  const long count = long(max(number.shape.count, 1u));
  const long magnitude = count - 1 - scale;
  const bool plain = scale >= 0 && magnitude >= -6;
  const long point = plain ? magnitude + 1 : 1;
  for (long i = min(point - 1, 0l); i < count; i++) {
    if (i == point) put(out, uchar('.'));
    put(out, uchar('0' + (i < 0 ? 0 : digits::digit_at(number, ulong(i)))));
  }
  if (!plain) digits::put_exponent(out, 'E', magnitude);
}

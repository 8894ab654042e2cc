// Two's complement integers of 64 * N bits, for decimals. Arithmetic wraps, and comparisons are signed.

#include "rows/core/values.metal"

template <uint N>
inline bool wide_is_negative(Wide<N> x) {
  return long(x.word[N - 1]) < 0;
}

template <uint N>
inline bool wide_is_zero(Wide<N> x) {
  ulong any = 0;
  for (uint i = 0; i < N; i++) any |= x.word[i];
  return any == 0;
}

// An integer of any width, or a Wide of another size, whose upper words are dropped if it is larger.
template <uint N, typename Integer>
inline Wide<N> to_wide(Integer x) {
  Wide<N> result;
  for (uint i = 0; i < N; i++) result.word[i] = i == 0 ? ulong(x) : x < Integer(0) ? ~0ul : 0ul;
  return result;
}
template <uint N, uint M>
inline Wide<N> to_wide(Wide<M> x) {
  Wide<N> result;
  for (uint i = 0; i < N; i++) result.word[i] = i < M ? x.word[i % M] : wide_is_negative(x) ? ~0ul : 0ul;
  return result;
}

template <uint N>
inline Wide<N> operator+(Wide<N> x, Wide<N> y) {
  ulong carry = 0;
  for (uint i = 0; i < N; i++) {
    const ulong sum = x.word[i] + y.word[i];
    x.word[i] = sum + carry;
    carry = ulong(sum < y.word[i]) | ulong(x.word[i] < sum);
  }
  return x;
}

template <uint N>
inline Wide<N> operator-(Wide<N> x, Wide<N> y) {
  ulong borrow = 0;
  for (uint i = 0; i < N; i++) {
    const ulong difference = x.word[i] - y.word[i];
    const ulong next = ulong(x.word[i] < y.word[i]) | ulong(difference < borrow);
    x.word[i] = difference - borrow;
    borrow = next;
  }
  return x;
}

template <uint N>
inline Wide<N> operator-(Wide<N> x) {
  return zero<Wide<N>>() - x;
}

template <uint N>
inline Wide<N> operator*(Wide<N> x, Wide<N> y) {
  Wide<N> product = zero<Wide<N>>();
  for (uint i = 0; i < N; i++) {
    ulong carry = 0;
    for (uint j = 0; i + j < N; j++) {
      const ulong low = x.word[i] * y.word[j] + carry;
      product.word[i + j] += low;
      carry = mulhi(x.word[i], y.word[j]) + ulong(low < carry) + ulong(product.word[i + j] < low);
    }
  }
  return product;
}

// The whole product of two signed words.
inline Wide<2> product_of_longs(long x, long y) { return Wide<2>{{ulong(x) * ulong(y), ulong(mulhi(x, y))}}; }

// Whether x < y when both are read as unsigned.
template <uint N>
inline bool wide_is_below(Wide<N> x, Wide<N> y) {
  bool below = false;
  for (uint i = 0; i < N; i++) below = (x.word[i] < y.word[i]) | ((x.word[i] == y.word[i]) & below);
  return below;
}

template <uint N>
inline bool operator<(Wide<N> x, Wide<N> y) {
  x.word[N - 1] ^= 1ul << 63;
  y.word[N - 1] ^= 1ul << 63;
  return wide_is_below(x, y);
}

template <uint N>
inline bool operator==(Wide<N> x, Wide<N> y) {
  for (uint i = 0; i < N; i++) x.word[i] ^= y.word[i];
  return wide_is_zero(x);
}

template <uint N>
inline bool operator!=(Wide<N> x, Wide<N> y) {
  return !(x == y);
}
template <uint N>
inline bool operator<=(Wide<N> x, Wide<N> y) {
  return !(y < x);
}

template <uint N>
inline Wide<N> wide_negated_if(bool negate, Wide<N> x) {
  if (negate) x = -x;
  return x;
}

// As an unsigned number, it is right for the lowest value too.
template <uint N>
inline Wide<N> wide_magnitude(Wide<N> x) {
  return wide_negated_if(wide_is_negative(x), x);
}

// Whether all words but the lowest are zero.
template <uint N>
inline bool wide_is_one_word(Wide<N> x) {
  x.word[0] = 0;
  return wide_is_zero(x);
}

template <uint N>
struct WideDivision {
  Wide<N> quotient;
  Wide<N> remainder;
};

// The number in 32-bit digits, moved up by `shift` bits into one digit more.
template <uint N>
inline void wide_to_halves(Wide<N> x, uint shift, thread uint* halves) {
  ulong carried = 0;
  for (uint i = 0; i < 2 * N; i++) {
    carried = ulong(uint(x.word[i / 2] >> i % 2 * 32)) << shift | carried >> 32;
    halves[i] = uint(carried);
  }
  halves[2 * N] = uint(carried >> 32);
}

// Knuth's algorithm D, in 32-bit digits, since no device divides 128 bits by 64.
template <uint N>
NO_INLINE WideDivision<N> wide_long_division(Wide<N> x, Wide<N> y) {
  uint u[2 * N + 1];
  uint v[2 * N + 1];
  wide_to_halves(y, 0, v);
  uint size = 2 * N;
  while (v[size - 1] == 0) size--;
  const uint shift = clz(v[size - 1]);
  wide_to_halves(x, shift, u);
  wide_to_halves(y, shift, v);

  WideDivision<N> result = {zero<Wide<N>>(), zero<Wide<N>>()};
  for (uint place = 2 * N - size + 1; place-- > 0;) {
    // Never too small, and at most two too large.
    const ulong top = ulong(u[place + size]) << 32 | u[place + size - 1];
    if (top < v[size - 1]) continue;
    ulong digit = min(top / v[size - 1], 0xfffffffful);
    ulong owed = 0;
    for (uint i = 0; i <= size; i++) {
      owed += digit * v[i];
      const uint low = uint(owed);
      owed = (owed >> 32) + ulong(u[place + i] < low);
      u[place + i] -= low;
    }
    for (; owed != 0; digit--) {
      ulong carry = 0;
      for (uint i = 0; i <= size; i++) {
        carry += ulong(u[place + i]) + v[i];
        u[place + i] = uint(carry);
        carry >>= 32;
      }
      owed -= carry;
    }
    result.quotient.word[place / 2] |= digit << place % 2 * 32;
  }
  for (uint i = 0; i < size; i++) {
    result.remainder.word[i / 2] |= ulong(uint((ulong(u[i + 1]) << 32 | u[i]) >> shift)) << i % 2 * 32;
  }
  return result;
}

// Both are read as unsigned. Dividing by zero gives zeros.
template <uint N>
inline WideDivision<N> wide_divide_unsigned(Wide<N> x, Wide<N> y) {
  if (wide_is_zero(y)) return WideDivision<N>{y, y};
  if (!(wide_is_one_word(x) & wide_is_one_word(y))) return wide_long_division(x, y);
  return WideDivision<N>{to_wide<N>(x.word[0] / y.word[0]), to_wide<N>(x.word[0] % y.word[0])};
}

// As in C, the quotient is rounded towards zero and the remainder has the dividend's sign.
template <uint N>
inline WideDivision<N> wide_divide(Wide<N> x, Wide<N> y) {
  const WideDivision<N> sizes = wide_divide_unsigned(wide_magnitude(x), wide_magnitude(y));
  return WideDivision<N>{wide_negated_if(wide_is_negative(x) != wide_is_negative(y), sizes.quotient),
                         wide_negated_if(wide_is_negative(x), sizes.remainder)};
}

// Aggregates of decimals. A sum is folded in 32-bit pieces, which cannot overflow, and put together one word wider.

#include "rows/core/wide.metal"

// The last piece of a value has its sign.
template <uint N, uint PIECE, bool IS_LAST, typename T>
inline long op_decimal_piece(T x) {
  const uint bits = uint(to_wide<N>(x).word[PIECE / 2] >> PIECE % 2 * 32);
  return IS_LAST ? long(int(bits)) : long(bits);
}

template <uint N>
inline Wide<N> op_top_pieces(long sum) {
  return to_wide<N>(sum);
}

template <uint N>
inline Wide<N> op_next_pieces(Wide<N> above, long sum) {
  return above * to_wide<N>(1ul << 32) + to_wide<N>(ulong(sum));
}

template <uint N>
inline Wide<N> power_of_ten_of(uint digits) {
  Wide<N> power = to_wide<N>(1);
  for (; digits >= 19; digits -= 19) power = power * to_wide<N>(10000000000000000000ul);
  ulong rest = 1;
  for (; digits > 0; digits--) rest *= 10;
  return power * to_wide<N>(rest);
}

template <uint N>
inline Wide<N - 1> op_decimal_sum(Wide<N> total, thread uint& fault) {
  fault = !wide_is_below(wide_magnitude(total), power_of_ten_of<N>(19 * (N - 1)));
  return to_wide<N - 1>(total);
}

// Halves are rounded away from zero.
template <uint N>
inline Wide<N> rounded_decimal_quotient(Wide<N> x, Wide<N> divisor) {
  const WideDivision<N> sizes = wide_divide_unsigned(wide_magnitude(x), divisor);
  const bool up = !wide_is_below(sizes.remainder + sizes.remainder, divisor);
  return wide_negated_if(wide_is_negative(x), sizes.quotient + to_wide<N>(uint(up)));
}

// The shader types of decimals, from a Wide.
template <typename T>
struct DecimalOf {
  template <uint N>
  static T wide(Wide<N> x) {
    return T(x.word[0]);
  }
};
template <uint M>
struct DecimalOf<Wide<M>> {
  template <uint N>
  static Wide<M> wide(Wide<N> x) {
    return to_wide<M>(x);
  }
};

template <typename T, uint N>
inline Maybe<T> op_decimal_mean(Wide<N> total, ulong count) {
  return maybe(DecimalOf<T>::wide(rounded_decimal_quotient(total, to_wide<N>(count))), count > 0);
}

// The product of a run of values, rounded to their scale after each. The fault is a result with too many digits.
template <uint N, typename T>
inline T op_decimal_product(device const T* values, uint start, uint end, int scale, uint precision,
                            thread uint& fault) {
  const Wide<2 * N> unit = power_of_ten_of<2 * N>(uint(scale < 0 ? -scale : scale));
  const Wide<2 * N> most = power_of_ten_of<2 * N>(19 * N);
  Wide<2 * N> product = start < end ? to_wide<2 * N>(values[start]) : scale < 0 ? zero<Wide<2 * N>>() : unit;
  bool lost = false;
  for (uint i = start; i + 1 < end; i++) {
    const Wide<2 * N> factor = to_wide<2 * N>(values[i + 1]);
    product = product * factor;
    lost |= scale < 0 && !wide_is_below(wide_magnitude(product), most);
    product = scale < 0 ? product * unit : rounded_decimal_quotient(product, unit);
    lost = (lost || !wide_is_below(wide_magnitude(product), most)) && !wide_is_zero(factor);
  }
  fault = lost || !wide_is_below(wide_magnitude(product), power_of_ten_of<2 * N>(precision));
  return DecimalOf<T>::wide(product);
}

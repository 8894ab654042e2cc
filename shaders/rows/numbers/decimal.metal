// Changing a decimal's width and scale. A decimal of 32 or 64 bits is a plain integer.

#include "rows/core/integers.metal"
#include "rows/core/wide.metal"

inline Wide<2> op_wide_of(ulong a, ulong b) { return Wide<2>{{a, b}}; }
inline Wide<4> op_wide_of(ulong a, ulong b, ulong c, ulong d) { return Wide<4>{{a, b, c, d}}; }

template <typename To>
struct Resized {
  template <uint N>
  static To of(Wide<N> x) {
    return To(x.word[0]);
  }
};
template <uint M>
struct Resized<Wide<M>> {
  template <typename From>
  static Wide<M> of(From x) {
    return to_wide<M>(x);
  }
};

template <typename To, typename From>
inline To op_resize(From x) {
  return Resized<To>::of(x);
}

template <typename To, typename From, uint N>
inline To op_scale_up(From x, Wide<N> factor) {
  return Resized<To>::of(to_wide<N>(x) * factor);
}

// The result fits its precision if the value's size is below `bound`.
template <typename To, typename From, uint N>
inline To op_scale_up_checked(From x, Wide<N> factor, Wide<N> bound, thread uint& fault) {
  fault = !wide_is_below(wide_magnitude(to_wide<N>(x)), bound);
  return op_scale_up<To>(x, factor);
}

template <typename To, typename From, uint N>
inline To op_scale_down(From x, Wide<N> factor) {
  return Resized<To>::of(wide_divide(to_wide<N>(x), factor).quotient);
}

// The result fits its precision if its size is below `bound`.
template <typename To, typename From, uint N>
inline To op_scale_down_checked(From x, Wide<N> factor, Wide<N> bound, thread uint& fault) {
  const WideDivision<N> parts = wide_divide(to_wide<N>(x), factor);
  fault = !wide_is_below(wide_magnitude(parts.quotient), bound) ? 1 : 0;
  if (!wide_is_zero(parts.remainder)) fault = 2;
  return Resized<To>::of(parts.quotient);
}

// From a decimal whose scale is 0.
template <typename To, uint N>
inline To op_decimal_to_integer(Wide<N> x, thread uint& fault) {
  const To narrow = To(x.word[0]);
  fault = to_wide<N>(narrow) != x;
  return narrow;
}

// For decimals of up to 18 digits, which fit their low words.
inline Wide<2> op_multiply_short(Wide<2> x, Wide<2> y) { return product_of_longs(long(x.word[0]), long(y.word[0])); }

// Decimal arithmetic whose result could pass 38 digits by its type, and so is checked in each row.

#include "rows/core/wide.metal"

inline bool passes_38_digits(Wide<2> magnitude) {
  return !wide_is_below(magnitude, Wide<2>{{0x098a224000000000ul, 0x4b3b4ca85a86c47aul}});
}

// A sum of two 38-digit numbers that wraps around 128 bits still has more than 38 digits.
inline Wide<2> op_add_38_digits(Wide<2> x, Wide<2> y, thread uint& fault) {
  fault = passes_38_digits(wide_magnitude(x + y));
  return x + y;
}

inline Wide<2> op_subtract_38_digits(Wide<2> x, Wide<2> y, thread uint& fault) {
  return op_add_38_digits(x, -y, fault);
}

inline Wide<2> narrowed_to_38_digits(Wide<4> x, thread uint& fault) {
  const Wide<4> size = wide_magnitude(x);
  fault = (size.word[2] | size.word[3]) != 0 || passes_38_digits(to_wide<2>(size));
  return to_wide<2>(x);
}

inline bool fits_long(Wide<2> x) { return x.word[1] == ulong(long(x.word[0]) >> 63); }

// The product of two 64-bit numbers has at most 38 digits, so most rows need no check.
inline Wide<2> op_multiply_38_digits(Wide<2> x, Wide<2> y, thread uint& fault) {
  if (fits_long(x) & fits_long(y)) return product_of_longs(long(x.word[0]), long(y.word[0]));
  const Wide<2> a = wide_magnitude(x);
  const Wide<2> b = wide_magnitude(y);
  // Unless one of them is a single word, the product has more than 128 bits.
  const ulong word = a.word[1] ? b.word[0] : a.word[0];
  const Wide<2> other = a.word[1] ? a : b;
  const ulong carried = mulhi(other.word[0], word);
  const Wide<2> size = {{other.word[0] * word, other.word[1] * word + carried}};
  fault = ((a.word[1] != 0) & (b.word[1] != 0)) | (mulhi(other.word[1], word) != 0) | (size.word[1] < carried) |
          passes_38_digits(size);
  return wide_negated_if(wide_is_negative(x) != wide_is_negative(y), size);
}

// `factor` is the power of ten that gives the quotient its scale. Fault 1 is an overflow, and fault 2 a zero divisor.
inline Wide<2> op_divide_38_digits(Wide<2> x, Wide<2> y, Wide<4> factor, thread uint& fault) {
  const Wide<2> quotient = narrowed_to_38_digits(wide_divide(to_wide<4>(x) * factor, to_wide<4>(y)).quotient, fault);
  fault = wide_is_zero(y) ? 2 : fault;
  return quotient;
}

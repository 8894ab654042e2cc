// From exact sums to float64, with one rounding.

#include "rows/core/floats.metal"

// Exponents that stand for totals which are not finite.
enum : int { TOTAL_ABOVE = 1 << 20, TOTAL_BELOW = 2 << 20, TOTAL_NAN = TOTAL_ABOVE | TOTAL_BELOW };

// A signed 128-bit integer, times 2^exponent, over a divisor.
inline f64 rounded_quotient(ulong low, ulong high, int exponent, uint divisor) {
  if (divisor == 0) return f64_from_bits(0x7ff8ul << 48);
  if ((low | high) == 0) return f64_from_bits(0);
  const ulong negative = high >> 63;
  high = (high ^ -negative) + (negative & ulong(low == 0));
  low = (low ^ -negative) + negative;

  const bool one_word = high == 0;
  high = one_word ? low : high;
  low = one_word ? 0 : low;
  const uint zeros = uint(clz(high));
  high = high << zeros | low >> 1 >> (63 - zeros);
  low <<= zeros;
  exponent += (one_word ? 0 : 64) - int(zeros);

  if (divisor > 1) {
    // The first quotient has at least 32 bits, and the second gives the next 32.
    const ulong rest = high % divisor << 32 | low >> 32;
    const ulong next = rest / divisor << 32;
    const uint room = uint(clz(high / divisor));
    high = high / divisor << room | next >> 1 >> (63 - room);
    low = low << 32 | next << room | rest % divisor;
    exponent -= int(room);
  }
  return f64_from_bits(nearest_float_bits<f64>(BinaryNumber{high | ulong(low != 0), exponent}) | negative << 63);
}

// A group's exact float sum, over a count. The sum is a pair of cells. Its exponent is the same for all groups or,
// once bins have been condensed, in a third cell.
inline f64 op_exact_total(device const ulong* cells, uint group, uint stride, uint cell, bool condensed, long common,
                          ulong divisor) {
  device const ulong* own = cells + ulong(group) * stride + cell;
  const int exponent = int(condensed ? long(own[2]) : common);
  if (exponent < TOTAL_ABOVE) return rounded_quotient(own[0], own[1], exponent, uint(divisor));
  return f64_from_bits((exponent == TOTAL_NAN ? 0x7ff8ul : exponent == TOTAL_BELOW ? 0xfff0ul : 0x7ff0ul) << 48);
}

// The mean of integers, from the sums of their upper and lower 32 bits.
template <typename Upper>
inline f64 op_integer_mean(Upper upper, ulong lower, ulong count) {
  const ulong low = (ulong(upper) << 32) + lower;
  return rounded_quotient(low, ulong(upper >> 32) + (low < lower), 0, uint(count));
}

// The sum of a reduction, divided by a count.
inline f64 op_divide_total(f64 total, ulong divisor) { return total / convert<f64>(divisor); }

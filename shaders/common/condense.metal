// Turns the bins of an exact float sum into three cells: a 128-bit integer and its exponent. If bits are dropped, over
// 100 remain and the last is set, so the sum, and its quotient by any count, still round as the exact ones do.

#include "rows/aggregates/exact.metal"
#include "rows/core/wide.metal"

struct Args {
  device const ulong* cells;
  device ulong* totals;
  uint stride;
  uint cell;
  uint bins;
  uint width;
  // Whether the pair after the bins counts what is not finite.
  uint has_special;
  // Of the first bin's last bit.
  int exponent;
};

inline Wide<4> bin_at(device const ulong* bins, uint bin) {
  return to_wide<4>(Wide<2>{{bins[2 * bin], bins[2 * bin + 1]}});
}

inline Wide<4> moved_up(Wide<4> x, uint bits) {
  for (uint i = 4; i-- > 0;) x.word[i] = x.word[i] << bits | (i > 0 ? x.word[i - 1] >> (64 - bits) : 0);
  return x;
}

inline Wide<4> moved_down(Wide<4> x, uint bits, thread bool& inexact) {
  inexact |= x.word[0] << (64 - bits) != 0;
  const ulong sign = ulong(long(x.word[3]) >> 63);
  for (uint i = 0; i < 4; i++) x.word[i] = x.word[i] >> bits | (i < 3 ? x.word[i + 1] : sign) << (64 - bits);
  return x;
}

PER_ITEM condense(constant Args& a, Index group) {
  device const ulong* bins = a.cells + ulong(group) * a.stride + a.cell;
  // From the top, until the total is so large that the bins below cannot cancel it.
  Wide<4> total = zero<Wide<4>>();
  uint bin = a.bins;
  while (bin > 0 && total == to_wide<4>(to_wide<2>(total))) total = moved_up(total, a.width) + bin_at(bins, --bin);

  bool inexact = false;
  Wide<4> carry = zero<Wide<4>>();
  for (uint below = 0; below < bin; below++) carry = moved_down(carry + bin_at(bins, below), a.width, inexact);
  total = total + carry;

  int exponent = a.exponent + int(bin * a.width);
  for (; total != to_wide<4>(to_wide<2>(total)); exponent += 16) total = moved_down(total, 16, inexact);
  if (a.has_special && (bins[2 * a.bins] | bins[2 * a.bins + 1])) {
    exponent = (bins[2 * a.bins] ? int(TOTAL_ABOVE) : 0) | (bins[2 * a.bins + 1] ? int(TOTAL_BELOW) : 0);
  }
  device ulong* out = a.totals + ulong(group) * 3;
  out[0] = total.word[0] | ulong(inexact);
  out[1] = total.word[1];
  out[2] = ulong(long(exponent));
}

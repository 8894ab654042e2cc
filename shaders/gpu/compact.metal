// Keeps the selected values, in order. A SIMD group takes a unit, and each of its lanes holds one word of the mask.

#include "gpu/lanes.metal"
#include "rows/core/selection.metal"
#include "rows/core/values.metal"

struct Args {
  device const uint* mask;
  device const uint* starts;
  device const Value* values;
  device Value* kept;
  uint words;
};

enum : uint { WORDS_IN_FLIGHT = sizeof(Value) <= 8 ? 8 : 2 };

PER_THREAD compact(constant Args& a, Thread t) {
  const uint unit = t.group * SIMDS + t.simd;
  const uint first = unit * UNIT_WORDS;
  if (first >= a.words) return;
  const uint own = first + t.lane < a.words ? a.mask[first + t.lane] : 0;
  uint start = a.starts[unit];
  for (uint batch = 0; batch < UNIT_WORDS && first + batch < a.words; batch += WORDS_IN_FLIGHT) {
    uint masks[WORDS_IN_FLIGHT];
    Value values[WORDS_IN_FLIGHT];
    UNROLL for (uint k = 0; k < WORDS_IN_FLIGHT; k++) {
      masks[k] = from_lane(own, batch + k);
      values[k] = bit_of(masks[k], t.lane) ? kept_of(a.values, (first + batch + k) * 32 + t.lane) : zero<Value>();
    }
    UNROLL for (uint k = 0; k < WORDS_IN_FLIGHT; k++) {
      if (bit_of(masks[k], t.lane)) a.kept[start + lanes_below(masks[k], t.lane)] = values[k];
      start += popcount(masks[k]);
    }
  }
}

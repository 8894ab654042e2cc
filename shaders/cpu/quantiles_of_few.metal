// The quantiles of a few rows in one launch, where the general way takes six. The program's output is the value.

#include "rows/keys/order.metal"
#include "rows/aggregates/quantiles.metal"

struct Args {
  device const ulong* levels;
  device Stored* results;
  device uint* validity;
  ulong least;
  uint skip_nulls;
  uint method;
  // Of the levels.
  uint count;
  uint rows;
};

enum : uint { BUCKET_BITS = 8 };

// The value at this place of the stable sort. Each pass keeps, in their order, the values of one bucket of the range.
NO_INLINE Value0 value_at(const Value0* values, uint count, uint place) {
  Value0 kept[FEW_ROWS];
  for (;; values = kept) {
    ulong lowest = ~0ul;
    ulong highest = 0;
    for (uint i = 0; i < count; i++) {
      lowest = min(lowest, order_word(values[i]));
      highest = max(highest, order_word(values[i]));
    }
    if (lowest == highest) return values[place];
    const uint shift = 64 - BUCKET_BITS - min(uint(clz(highest - lowest)), 64 - BUCKET_BITS);
    uchar buckets[FEW_ROWS];
    uint sizes[1 << BUCKET_BITS] = {};
    for (uint i = 0; i < count; i++) buckets[i] = (order_word(values[i]) - lowest) >> shift;
    for (uint i = 0; i < count; i++) sizes[buckets[i]]++;
    uint bucket = 0;
    while (place >= sizes[bucket]) place -= sizes[bucket++];
    for (uint i = 0, n = 0; n < sizes[bucket]; i++) {
      kept[n] = values[i];
      n += buckets[i] == bucket;
    }
    count = sizes[bucket];
  }
}

PER_TASK quantiles(constant Args& a, Task) {
  Value0 values[FEW_ROWS];
  uint ordered = 0;
  uint valid = 0;
  for (uint i = 0; i < a.rows; i++) {
    Row row = row_at(a, i);
    values[ordered] = row.v0;
    ordered += row.k0 & op_is_ordered(row.v0);
    valid += row.k0;
  }
  const uint usable = op_usable_count(ordered, valid, a.rows, a.least, a.skip_nulls);
  *a.validity = usable ? (1u << a.count) - 1 : 0;
  for (uint n = 0; n < a.count; n++) {
    const f64 level = f64_from_bits(a.levels[n]);
    const QuantilePlace at = quantile_place(usable, level, a.method);
    const Value0 low = usable ? value_at(values, usable, at.place) : 0;
    const Value0 high = at.fraction > 0 ? value_at(values, usable, at.place + 1) : low;
    a.results[n] = PICKS_VALUE ? Stored(low) : Stored(op_interpolated(low, high, usable, level, a.method));
  }
}

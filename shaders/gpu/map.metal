// One output row for each input row. A SIMD group takes TILES tiles of 32 rows, and loads all before it stores any,
// so that enough loads are in flight to keep the memory busy.

#include "rows/core/outputs.metal"

struct Args {
  device Stored* values;
  device uint* validity;
  // If given, the rows end here instead.
  device const ulong* limit;
  uint rows;
};

PER_THREAD map(constant Args& a, Thread t) {
  const Index base = (t.group * SIMDS + t.simd) * (TILES * LANES);
  const uint end = a.limit ? uint(*a.limit) : a.rows;
  if (base >= end) return;
  const uint count = min(uint(end - base), uint(TILES * LANES));

  // Lanes past the end repeat the last row, which spares the loads a branch.
  Row rows[TILES];
  UNROLL for (uint tile = 0; tile < TILES; tile++) rows[tile] = row_at(a, base + min(tile * LANES + t.lane, count - 1));

  // Lane n gathers the bitmap words of tile n.
  uint bits = 0;
  uint valid = 0;
  UNROLL for (uint tile = 0; tile < TILES; tile++) {
    const uint j = tile * LANES + t.lane;
    if (j < count) report_fault(a, rows[tile], base + j);
    if (TO_BITS) {
      const uint word = lanes_where(j < count && is_set(rows[tile].v0));
      if (t.lane == tile) bits = word;
    } else if (j < count) {
      store_value(a.values, base + j, rows[tile].v0);
    }
    if (!VALID_BY_TILE) {
      const uint word = lanes_where(j < count && rows[tile].k0);
      if (t.lane == tile) valid = word;
    }
  }

  const uint first = t.lane * LANES;
  if (first >= count) return;
  if (TO_BITS) store_bits(a.values, (base + first) / 32, bits);
  if (!a.validity) return;
  if (VALID_BY_TILE) valid = valid_in(tile_at(a, base + first, min(count - first, 32u)));
  a.validity[(base + first) / 32] = valid;
}

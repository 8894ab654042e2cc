// Counts the rows in each bin, which is the program's output. Each threadgroup has a table of its own.

#include "rows/keys/bins.metal"

struct Args {
  device atomic_uint* counts;
  uint rows;
};

struct Tally {
  atomic_uint counts[BINS];
};

PER_THREAD count_bins(constant Args& a, Thread t, threadgroup Tally& tally) {
  for (uint bin = t.local; bin < BINS; bin += GROUP_SIZE) store_word(&tally.counts[bin], 0);
  group_barrier();
  for (ulong base = t.group * (TILES * GROUP_SIZE); base < a.rows; base += t.groups * (TILES * GROUP_SIZE)) {
    const uint count = min(uint(a.rows - base), uint(TILES * GROUP_SIZE));
    uint bins[TILES];
    UNROLL for (uint tile = 0; tile < TILES; tile++) {
      bins[tile] = row_at(a, Index(base) + min(tile * GROUP_SIZE + t.local, count - 1)).v0;
    }
    UNROLL for (uint tile = 0; tile < TILES; tile++) {
      if (tile * GROUP_SIZE + t.local < count && bins[tile] < BINS) fetch_add(&tally.counts[bins[tile]], 1);
    }
  }
  group_barrier();
  for (uint bin = t.local; bin < BINS; bin += GROUP_SIZE) {
    const uint count = load_word(&tally.counts[bin]);
    if (count) fetch_add(a.counts + bin, count);
  }
}

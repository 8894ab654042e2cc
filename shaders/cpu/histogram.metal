// Counts the rows in each bin, which is the program's output. Each task has tables of its own.

#include "rows/keys/bins.metal"

struct Args {
  device atomic_uint* counts;
  uint rows;
};

// Neighbouring rows use different tables, so that a run of one bin does not wait on a single counter.
enum : uint { TABLES = 2 };

COLD void count_last_tile(const Args a, Index base, uint* counts) {
  for (Index i = base; i < a.rows; i++) counts[row_at(a, i).v0]++;
}

PER_TASK count_bins(constant Args& a, Task task) {
  uint counts[TABLES][BINS + 16] = {};
  const Index tiles = a.rows / 32;
  for (Index base = share_start(task, tiles) * 32, end = share_end(task, tiles) * 32; base < end; base += 32) {
    const Tile tile = tile_at(a, base, 32);
    uint bins[32];
    uint inside = 0;
    INDEPENDENT for (uint j = 0; j < 32; j++) {
      bins[j] = row_in(a, tile, base + j, j).v0;
      inside |= uint(bins[j] < BINS) << j;
    }
    if (inside == ~0u) {
      for (uint j = 0; j < 32; j++) counts[j % TABLES][bins[j]]++;
    } else {
      for (; inside; inside &= inside - 1) counts[ctz(inside) % TABLES][bins[ctz(inside)]]++;
    }
  }
  if (task.index == 0) count_last_tile(a, tiles * 32, counts[0]);
  for (uint bin = 0; bin < BINS; bin++) {
    if (const uint count = counts[0][bin] + counts[1][bin]) fetch_add(a.counts + bin, count);
  }
}

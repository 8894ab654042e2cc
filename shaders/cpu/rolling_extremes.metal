// Trailing extremes of short windows, by doubling: each vector pass merges every window with the one before it, and
// since an extreme does not mind seeing a value twice, the last pass may overlap them. An item is a block of rows.

#include "rows/aggregates/running.metal"

struct Args {
  device Stored* totals;
  // Optional.
  device uint* counts;
  uint window;
  uint rows;
};

inline void merge_windows(const Stored* from, uint distance, Stored* to, uint count) {
  INDEPENDENT for (Index j = 0; j < count; j++) to[j] = Fold::merge(from[j], from[j + distance]);
}

PER_ITEM roll(constant Args& a, Index block) {
  Stored values[2][LONGEST_WINDOW + BLOCK_ROWS];
  uchar valid[LONGEST_WINDOW + BLOCK_ROWS];
  const Index first = block * BLOCK_ROWS;
  const uint size = min(a.rows - first, Index(BLOCK_ROWS));
  // The rows before the block come in whole tiles, and those before the column count for nothing.
  const uint before = (a.window + 30) / 32 * 32;
  for (uint start = 0; start < before + size; start += 32) {
    const bool exists = first + start >= before;
    const Index base = exists ? first + start - before : 0;
    const uint count = min(a.rows - base, Index(32));
    Tile tile = tile_at(a, base, count);
    if (exists && count == 32 && is_dense(a) && !a.counts) {
      INDEPENDENT for (Index j = 0; j < 32; j++) {
        Row row = row_in(a, dense(tile), base + j, j);
        values[0][start + j] = or_neutral<Fold>(row.v0, row.k0);
      }
      continue;
    }
    for (uint j = count; j < 32; j++) {
      values[0][start + j] = Fold::identity();
      valid[start + j] = 0;
    }
    INDEPENDENT for (Index j = 0; j < count; j++) {
      Row row = row_in(a, tile, base + j, j);
      values[0][start + j] = or_neutral<Fold>(row.v0, row.k0 & exists);
      valid[start + j] = row.k0 & exists;
    }
  }

  const uint skipped = before - (a.window - 1);
  const Stored* from = values[0] + skipped;
  uint span = 1;
  for (uint side = 1, fetched = 0; 2 * span < a.window; span *= 2, side ^= 1) {
    // The results' lines arrive while these passes run.
    for (const uint end = min(fetched + BLOCK_ROWS / 4, size); fetched < end; fetched += 8) {
      __builtin_prefetch(a.totals + first + fetched, 1);
    }
    merge_windows(from, span, values[side], size + a.window - 2 * span);
    from = values[side];
  }
  merge_windows(from, a.window - span, a.totals + first, size);

  if (!a.counts) return;
  uint count = 0;
  for (uint j = skipped; j < before; j++) count += valid[j];
  for (uint j = 0; j < size; j++) {
    a.counts[first + j] = count += valid[before + j];
    count -= valid[skipped + j];
  }
}

// Marks the values that lie from one row's to another's, and counts. The program's output is the value.

struct Args {
  // A band is open at an end whose row is past the last.
  uint low_row;
  uint high_row;
  device uint* mask;
  // Of the values that are not NaN, of all valid ones, and of those below the band.
  device atomic_uint* counts;
  uint rows;
};

struct Band {
  Value0 low;
  Value0 high;
  uint ordered;
  uint valid;
  uint before;
};

inline void mark_tile(constant Args& a, Index base, uint count, Band& band) {
  Tile tile = tile_at(a, base, count);
  uint below = 0;
  uint above = 0;
  uint ordered = 0;
  INDEPENDENT for (uint j = 0; j < count; j++) {
    const Value0 value = row_in(a, tile, base + j, j).v0;
    below |= uint(value < band.low) << j;
    above |= uint(value > band.high) << j;
    ordered |= uint(value == value) << j;
  }
  const uint valid = valid_in(tile) & low_bits(count);
  ordered &= valid;
  below &= a.low_row < a.rows ? valid : 0;
  above &= a.high_row < a.rows ? valid : 0;
  a.mask[base / 32] = ordered & ~(below | above);
  band.ordered += popcount(ordered);
  band.valid += popcount(valid);
  band.before += popcount(below);
}

COLD Band mark_last_tile(const Args a, Index base, Band band) {
  mark_tile(a, base, a.rows - base, band);
  return band;
}

PER_TASK mark_band(constant Args& a, Task task) {
  Band band = {row_at(a, min(a.low_row, a.rows - 1)).v0, row_at(a, min(a.high_row, a.rows - 1)).v0};
  const Index tiles = a.rows / 32;
  for (Index tile = share_start(task, tiles), end = share_end(task, tiles); tile < end; tile++) {
    mark_tile(a, tile * 32, 32, band);
  }
  if (task.index == 0 && a.rows % 32) band = mark_last_tile(a, tiles * 32, band);
  fetch_add(a.counts, band.ordered);
  fetch_add(a.counts + 1, band.valid);
  fetch_add(a.counts + 2, band.before);
}

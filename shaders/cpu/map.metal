// One output row for each input row, in tiles of 32: the rows of one bitmap word.

#include "rows/core/outputs.metal"

enum : uint { ONLY_STREAMS = true };

struct Args {
  device Stored* values;
  device uint* validity;
  uint rows;
  // Set if the values are written past the cache.
  uint streams;
};

// False if it must be done again with detours. Values other than bits go to `to`.
inline bool map_tile(constant Args& a, Stored* to, Index base, uint count, bool detours) {
  Tile tile = tile_at(a, base, count);
  tile.detours = detours;
  uint detoured = 0;
  uint bits = 0;
  uint valid = 0;
  uint faults = 0;
  INDEPENDENT for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
    store_value(to, j, row.v0);
    bits |= uint(is_set(row.v0)) << j;
    valid |= uint(row.k0) << j;
    faults |= row.fault;
    detoured |= row.detoured;
  }
  if (detoured && !detours) return false;
  if (TO_BITS) store_bits(a.values, base / 32, bits);
  if (a.validity) a.validity[base / 32] = VALID_BY_TILE ? valid_in(tile) : valid;
  if (faults) report_faults(a, base, count);
  return true;
}

inline Stored* place_of(constant Args& a, Index row) { return TO_BITS ? a.values : a.values + row; }

COLD void map_slowly(const Args a, Index base) {
  map_tile(a, place_of(a, base), base, min(a.rows - base, Index(32)), true);
}

PER_TASK map(constant Args& a, Task task) {
  const Index tiles = a.rows / 32;
  const bool streams = !TO_BITS && a.streams;
  alignas(64) Stored held[32];
  for (Index tile = share_start(task, tiles), end = share_end(task, tiles); tile < end; tile++) {
    if (tile + LOOKUPS_AHEAD / 32 < tiles) prefetch_lookups(a, tile * 32 + LOOKUPS_AHEAD);
    Stored* to = place_of(a, tile * 32);
    if (!map_tile(a, streams ? held : to, tile * 32, 32, false))
      map_slowly(a, tile * 32);
    else if (streams)
      stream(to, held, sizeof held);
  }
  if (streams) finish_streaming();
  if (task.index == task.count - 1 && a.rows % 32) map_slowly(a, tiles * 32);
}

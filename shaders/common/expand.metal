// Gives each row a run of results: for each result its row, and its place in a range that starts at the row's source.

#include "rows/core/parts.metal"

struct Args {
  // For each row: where its results start, and where its range starts, or NO_ROW.
  device const uint* offsets;
  device const uint* sources;
  // Either may be absent.
  device uint* parents;
  device uint* places;
  uint rows;
  uint block;
};

// Per `block` results, so that one long run is shared out like many short ones.
PER_ITEM expand(constant Args& a, Index item) {
  const ulong end = min((ulong(item) + 1) * a.block, ulong(a.offsets[a.rows]));
  uint row = 0;
  for (ulong at = ulong(item) * a.block; at < end;) {
    row = part_of(a.offsets, a.rows, at, row);
    const ulong stop = min(end, ulong(a.offsets[row + 1]));
    if (a.parents) {
      // Runs are mostly short and uneven. A fixed number of stores saves a mispredicted branch for each, and the runs
      // that follow write over the excess.
      ulong i = at;
      if (at + 8 <= end) {
        for (uint n = 0; n < 8; n++) a.parents[at + n] = row;
        i += 8;
      }
      for (; i < stop; i++) a.parents[i] = row;
    }
    if (a.places) {
      const uint source = a.sources[row];
      for (ulong i = at; i < stop; i++) a.places[i] = source == NO_ROW ? source : source + uint(i - a.offsets[row]);
    }
    at = stop;
  }
}

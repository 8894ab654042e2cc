// Writes out the pairs of a join in which a left row can match several right rows.

#include "rows/core/parts.metal"

struct Args {
  // For each left row: where its pairs start, and where its matches start among `matches`, or NO_ROW.
  device const uint* offsets;
  device const uint* sources;
  device const uint* matches;
  device uint* left;
  device uint* right;
  uint rows;
  uint block;
};

// Per `block` pairs, so that one heavy key is shared out like many light ones.
PER_ITEM join_pairs(constant Args& a, Index item) {
  const ulong end = min((ulong(item) + 1) * a.block, ulong(a.offsets[a.rows]));
  uint row = 0;
  for (ulong at = ulong(item) * a.block; at < end; at++) {
    row = part_of(a.offsets, a.rows, at, row);
    a.left[at] = row;
    a.right[at] = a.sources[row] == NO_ROW ? uint(NO_ROW) : a.matches[a.sources[row] + (at - a.offsets[row])];
  }
}

// For lists that are to lie end to end at `offsets`: where each item is now, given where each list starts.

#include "rows/core/parts.metal"

struct Args {
  device const Offset* offsets;
  device const uint* sources;
  device uint* positions;
  uint lists;
  uint block;
};

// Per `block` items, so that one long list is shared out like many short ones.
PER_ITEM list_items(constant Args& a, Index item) {
  const ulong end = min((ulong(item) + 1) * a.block, ulong(a.offsets[a.lists]));
  uint list = 0;
  for (ulong at = ulong(item) * a.block; at < end; at++) {
    list = part_of(a.offsets, a.lists, at, list);
    a.positions[at] = a.sources[list] + uint(at - ulong(a.offsets[list]));
  }
}

// Numbers the slots in use by their first rows. Marking those rows in a bitmap and ranking them needs no sort.

#include "rows/core/selection.metal"

struct Args {
  // Each slot's first row, and then its group.
  device uint* entries;
  device atomic_uint* marks;
  device const uint* mask;
  device const uint* starts;
  uint row_mask;
};

PER_ITEM mark(constant Args& a, Index slot) {
  const uint entry = a.entries[slot];
  const uint row = entry & a.row_mask;
  if (entry != NO_ROW) fetch_or(a.marks + row / 32, 1u << row % 32);
}

PER_ITEM number(constant Args& a, Index slot) {
  const uint entry = a.entries[slot];
  const uint row = entry & a.row_mask;
  a.entries[slot] = entry == NO_ROW ? 0 : rank_of(a.mask, a.starts, row);
}

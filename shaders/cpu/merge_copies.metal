// Merges the other threads' copies of the cells into the first. The members are as in accumulate.metal.

#include "cpu/cells.metal"

struct Args {
  device ulong* cells;
  ulong copy_start;
  ulong copy_cells;
  uint stride;
  uint pairs_end;
  uint maxima_end;
  uint copies;
};

// Per hot group.
PER_ITEM merge_copies(constant Args& a, Index group) {
  ulong* into = a.cells + group * a.stride;
  for (uint copy = 1; copy < a.copies; copy++) {
    const ulong* from = copy_of(a, copy) + group * a.stride;
    for (uint i = 0; i < a.stride; i++) {
      if (i >= a.pairs_end) {
        into[i] = i < a.maxima_end ? max(into[i], from[i]) : into[i] + from[i];
      } else if (i % 2 == 0) {
        add_pair(into + i, from[i], from[i + 1]);
      }
    }
  }
}

// Trailing windows of any length; see rows/aggregates/rolling.metal. An item is a block. The program's outputs are the
// value, and whether the row is the first of its group.

#include "rows/aggregates/rolling.metal"

struct Args {
  device Stored* totals;
  device uint* counts;
  uint window;
  uint rows;
};

inline RolledRow<Stored> rolled_row(constant Args* a, Index i) {
  const Row row = row_at(*a, i);
  return RolledRow<Stored>{or_neutral<Fold>(row.v0, row.k0), row.k0, row.v1};
}

PER_ITEM roll(constant Args& a, Index block) {
  const Index first = block * a.window;
  const uint size = min(uint(a.rows - first), a.window);
  roll_block<Fold, Stored>(&a, first, size, a.window, block > 0, a.totals + first, a.counts + first);
}

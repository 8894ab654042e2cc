// Trailing windows of which two fit in threadgroup memory; see rows/aggregates/rolling.metal. A threadgroup takes
// `span` rows, which are whole blocks, and rolls them there, so that loads and stores coalesce. The program's outputs
// are the value, and whether the row is the first of its group.

#include "rows/aggregates/rolling.metal"

struct Args {
  device Stored* totals;
  device uint* counts;
  uint window;
  uint span;
  uint rows;
};

enum : uint { VALID = 1, RESTARTS = 2 };

struct Stage {
  // The block before the span, and then the span.
  Stored values[STAGED_ROWS];
  Stored totals[STAGED_ROWS];
  ushort counts[STAGED_ROWS];
  uchar flags[STAGED_ROWS];
};

inline RolledRow<Stored> rolled_row(threadgroup Stage* stage, Index i) {
  const uint flags = stage->flags[i];
  return RolledRow<Stored>{stage->values[i], (flags & VALID) != 0, (flags & RESTARTS) != 0};
}

PER_THREAD roll(constant Args& a, Thread t, threadgroup Stage& stage) {
  const Index base = t.group * a.span;
  const uint count = min(uint(a.rows - base), a.span);
  const uint before = t.group > 0 ? a.window : 0;
  Row rows[STAGED_ROWS / GROUP_SIZE];
  UNROLL for (uint k = 0; k < STAGED_ROWS / GROUP_SIZE; k++) {
    rows[k] = row_at(a, base - before + min(k * GROUP_SIZE + t.local, before + count - 1));
  }
  UNROLL for (uint k = 0; k < STAGED_ROWS / GROUP_SIZE; k++) {
    stage.values[k * GROUP_SIZE + t.local] = or_neutral<Fold>(rows[k].v0, rows[k].k0);
    stage.flags[k * GROUP_SIZE + t.local] = uchar(uint(rows[k].k0) * VALID | uint(rows[k].v1) * RESTARTS);
  }
  group_barrier();
  for (uint first = t.local * a.window; first < count; first += GROUP_SIZE * a.window) {
    const uint size = min(count - first, a.window);
    const uint at = before + first;
    roll_block<Fold, Stored>(&stage, at, size, a.window, at > 0, &stage.totals[first], &stage.counts[first]);
  }
  group_barrier();
  for (uint j = t.local; j < count; j += GROUP_SIZE) {
    a.totals[base + j] = stage.totals[j];
    a.counts[base + j] = stage.counts[j];
  }
}

// Finds a row with each group's smallest or largest value, for values wider than an atomic. The outputs are the group
// and the value. An item takes a block of rows. Blocks are visited in a scattered order, so that the best so far
// seldom changes even when the values are sorted.

#include "rows/core/bytes.metal"
#include "rows/core/wide.metal"

struct Args {
  device atomic_uint* best;
  uint largest;
  uint block;
  // It has no factor in common with the number of blocks.
  uint step;
  uint rows;
};

inline bool is_less(Bytes x, Bytes y) { return compare_bytes(x, y) < 0; }
template <uint N>
inline bool is_less(Wide<N> x, Wide<N> y) {
  return x < y;
}

inline bool beats(constant Args& a, Value1 x, Value1 y) { return is_less(a.largest ? y : x, a.largest ? x : y); }

inline void offer(constant Args& a, Row row, uint i) {
  device atomic_uint* best = a.best + row.v0;
  for (uint held = peek_word(best); held == NO_ROW || beats(a, row.v1, row_at(a, held).v1);) {
    const uint found = compare_swap(best, held, i);
    if (found == held) return;
    held = found;
  }
}

PER_ITEM find_best(constant Args& a, Index item) {
  const ulong start = ulong(item) * a.step % a.items * a.block;
  // Neighbours of one group settle it among themselves.
  Row leader = zero<Row>();
  uint leading = NO_ROW;
  for (ulong i = start; i < min(start + a.block, ulong(a.rows)); i++) {
    const Row row = row_at(a, Index(i));
    report_fault(a, row, Index(i));
    if (!row.keep || !row.k1) continue;
    if (leading != NO_ROW && row.v0 == leader.v0 && !beats(a, row.v1, leader.v1)) continue;
    if (leading != NO_ROW && row.v0 != leader.v0) offer(a, leader, leading);
    leader = row;
    leading = uint(i);
  }
  if (leading != NO_ROW) offer(a, leader, leading);
}

// Folds every output over all rows, in the order that rows/aggregates/folds.metal lays down. A task takes a block, and
// the 32 lanes are vector registers.

#include "rows/aggregates/folds.metal"

enum : uint { ONLY_STREAMS = true };

struct Args {
  // One run of `blocks` cells for each output.
  device ulong* partials;
  device ulong* totals;
  uint blocks;
  uint rows;
};

struct Lanes {
#define DECLARE(n) Value##n of##n[LANES];
  EACH_OUTPUT(DECLARE)
};

inline void clear(Lanes& lanes) {
#define CLEAR(n) lanes.of##n[j] = Fold##n::identity();
  for (uint j = 0; j < LANES; j++) {
    EACH_OUTPUT(CLEAR)
  }
}

template <typename Fold, typename T>
NO_INLINE void merge_span(T* lanes, bool first, ulong& cell) {
  for (uint distance = LANES / 2; distance > 0; distance /= 2) {
    for (uint j = 0; j < distance; j++) lanes[j] = Fold::merge(lanes[j], lanes[j + distance]);
  }
  cell = to_cell(first ? lanes[0] : Fold::merge(from_cell<T>(cell), lanes[0]));
}

// False if it must be done again with detours.
inline bool take_tile(constant Args& a, Tile tile, Index base, uint count, Lanes& lanes, bool detours) {
  tile.detours = detours;
  uint detoured = 0;
  uint faults = 0;
  INDEPENDENT for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
#define TAKE(n) lanes.of##n[j] = Fold##n::merge(lanes.of##n[j], row.keep & row.k##n ? row.v##n : Fold##n::identity());
    EACH_OUTPUT(TAKE)
    faults |= row.fault;
    detoured |= row.detoured;
  }
  if (detoured && !detours) return false;
  if (faults) report_faults(a, base, count);
  return true;
}

COLD void take_slowly(const Args a, Index base, Lanes& lanes) {
  const uint count = min(a.rows - base, Index(32));
  take_tile(a, tile_at(a, base, count), base, count, lanes, true);
}

// Integers may be folded in any order, and memory delivers four streams faster than one.
inline void take_block_in_streams(constant Args& a, Index block, Task task) {
  Lanes lanes;
  clear(lanes);
  for (uint step = 0; step < BLOCK_ROWS / 32; step++) {
    const Index base = block + step % 4 * (BLOCK_ROWS / 4) + step / 4 * 32;
    take_tile(a, dense(tile_at(a, base, 32)), base, 32, lanes, false);
  }
  Lanes copy = lanes;
#define STORE_BLOCK(n) merge_span<Fold##n>(copy.of##n, true, a.partials[n * a.blocks + task.index]);
  EACH_OUTPUT(STORE_BLOCK)
}

PER_TASK reduce_blocks(constant Args& a, Task task) {
  const Index block = Index(task.index) * BLOCK_ROWS;
  const Index block_end = min(block + BLOCK_ROWS, Index(a.rows));
  if (ANY_ORDER && is_dense(a) && block_end - block == BLOCK_ROWS) return take_block_in_streams(a, block, task);
  Index span = block;
  do {
    const Index end = min(span + SPAN_ROWS, block_end);
    // Only the copy's address is taken, so the lanes can stay in registers.
    Lanes lanes;
    clear(lanes);
    Index base = span;
    if (!ANY_ORDER && is_dense(a)) {
      for (; base + 32 <= end; base += 32) take_tile(a, dense(tile_at(a, base, 32)), base, 32, lanes, false);
    }
    for (; base + 32 <= end; base += 32) {
      Lanes before = DETOURS ? lanes : Lanes{};
      if (take_tile(a, tile_at(a, base, 32), base, 32, lanes, false)) continue;
      take_slowly(a, base, before);
      lanes = before;
    }
    Lanes copy = lanes;
    if (base < end) take_slowly(a, base, copy);
#define STORE_PARTIAL(n) merge_span<Fold##n>(copy.of##n, span == block, a.partials[n * a.blocks + task.index]);
    EACH_OUTPUT(STORE_PARTIAL)
    span += SPAN_ROWS;
  } while (span < block_end);
}

template <typename Fold, typename T>
COLD void merge_partials(const ulong* partials, uint blocks, ulong& total) {
  for (uint span = 0; span < SIMDS; span++) {
    T lanes[LANES];
    for (uint j = 0; j < LANES; j++) {
      lanes[j] = Fold::identity();
      for (uint block = span * LANES + j; block < blocks; block += GROUP_SIZE) {
        lanes[j] = Fold::merge(lanes[j], from_cell<T>(partials[block]));
      }
    }
    merge_span<Fold>(lanes, span == 0, total);
  }
}

PER_TASK reduce_partials(constant Args& a, Task) {
#define STORE_TOTAL(n) merge_partials<Fold##n, Value##n>(a.partials + n * a.blocks, a.blocks, a.totals[n]);
  EACH_OUTPUT(STORE_TOTAL)
}

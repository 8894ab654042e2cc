// Folds every output over all rows, in the order that rows/aggregates/folds.metal lays down. A threadgroup takes a
// block, and each of its SIMD groups a span.

#include "gpu/lanes.metal"
#include "rows/aggregates/folds.metal"

struct Args {
  // One run of `blocks` cells for each output.
  device ulong* partials;
  device ulong* totals;
  // If given, the rows end here instead.
  device const ulong* limit;
  uint blocks;
  uint rows;
};

struct Spans {
  ulong cells[OUTPUTS][SIMDS];
};

#define START(n) Value##n total##n = Fold##n::identity();

template <typename Fold, typename T>
inline void merge_lanes(T total, Thread t, threadgroup ulong* cells) {
  UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2) {
    total = Fold::merge(total, from_lane(total, PartnerLane{distance, t.lane}));
  }
  if (t.lane == 0) cells[t.simd] = to_cell(total);
}

template <typename Fold, typename T>
inline ulong merge_spans(threadgroup const ulong* cells) {
  T total = from_cell<T>(cells[0]);
  for (uint span = 1; span < SIMDS; span++) total = Fold::merge(total, from_cell<T>(cells[span]));
  return to_cell(total);
}

#define MERGE_LANES(n) merge_lanes<Fold##n>(total##n, t, spans.cells[n]);

PER_THREAD reduce_blocks(constant Args& a, Thread t, threadgroup Spans& spans) {
  EACH_OUTPUT(START)
  const Index base = t.group * BLOCK_ROWS + t.simd * SPAN_ROWS;
  const uint end = a.limit ? uint(*a.limit) : a.rows;
  const uint count = base < end ? min(uint(end - base), uint(SPAN_ROWS)) : 0;
#define TAKE(n) total##n = Fold##n::merge(total##n, row.keep && row.k##n ? row.v##n : Fold##n::identity());
  uint start = 0;
  for (; TILES > 1 && start + TILES * LANES <= count; start += TILES * LANES) {
    Row rows[TILES];
    UNROLL for (uint tile = 0; tile < TILES; tile++) rows[tile] = row_of_lane(a, base + start, tile, t.lane);
    UNROLL for (uint tile = 0; tile < TILES; tile++) {
      const Row row = rows[tile];
      report_fault(a, row, base + start + tile * LANES + t.lane);
      EACH_OUTPUT(TAKE)
    }
  }
  for (; start + t.lane < count; start += LANES) {
    const Row row = row_of_lane(a, base + start, 0, t.lane);
    report_fault(a, row, base + start + t.lane);
    EACH_OUTPUT(TAKE)
  }
  EACH_OUTPUT(MERGE_LANES)
  group_barrier();
  if (t.local != 0) return;
#define STORE_PARTIAL(n) a.partials[n * a.blocks + t.group] = merge_spans<Fold##n, Value##n>(spans.cells[n]);
  EACH_OUTPUT(STORE_PARTIAL)
}

PER_THREAD reduce_partials(constant Args& a, Thread t, threadgroup Spans& spans) {
  EACH_OUTPUT(START)
  for (uint block = t.local; block < a.blocks; block += GROUP_SIZE) {
#define TAKE_PARTIAL(n) total##n = Fold##n::merge(total##n, from_cell<Value##n>(a.partials[n * a.blocks + block]));
    EACH_OUTPUT(TAKE_PARTIAL)
  }
  EACH_OUTPUT(MERGE_LANES)
  group_barrier();
  if (t.local != 0) return;
#define STORE_TOTAL(n) a.totals[n] = merge_spans<Fold##n, Value##n>(spans.cells[n]);
  EACH_OUTPUT(STORE_TOTAL)
}

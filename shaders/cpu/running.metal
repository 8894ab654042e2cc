// Inclusive scans, in the order that rows/aggregates/running.metal lays down. An item is a block.
// The program's outputs are the value, and whether the scan restarts at the row.

#include "rows/aggregates/running.metal"

struct Args {
  // A state for each block: its total, and then its carry. Absent for a lone block.
  device ulong* states;
  device Stored* results;
  uint reversed;
  uint blocks;
  uint rows;
};

typedef Restarting<Fold, SEGMENTED> Scan;
typedef Scan::State State;

inline State* states_of(constant Args& a) { return reinterpret_cast<State*>(a.states); }

// 32 rows in the order of the scan, padded with neutral ones. Reading them apart lets the program's loop vectorise.
struct Batch {
  Value0 values[32];
  uchar restarts[32];
};

COLD void read_odd_batch(const Args a, Index base, uint count, Batch& batch) {
  for (uint j = 0; j < 32; j++) {
    const Index i = base + min(j, count - 1);
    const Row row = row_at(a, a.reversed ? a.rows - 1 - i : i);
    batch.values[j] = or_neutral<Fold>(row.v0, row.k0 && j < count);
    batch.restarts[j] = row.v1;
  }
}

NO_INLINE void read_batch(constant Args& a, Index base, Batch& __restrict batch) {
  const Index start = a.reversed ? a.rows - base - 32 : base;
  const Tile tile = tile_at(a, start, 32);
  INDEPENDENT for (uint j = 0; j < 32; j++) {
    const Row row = row_in(a, tile, start + j, j);
    batch.values[j] = or_neutral<Fold>(row.v0, row.k0);
    if (SEGMENTED) batch.restarts[j] = row.v1;
  }
  if (!a.reversed) return;
  const Batch read = batch;
  for (uint j = 0; j < 32; j++) {
    batch.values[j] = read.values[31 - j];
    if (SEGMENTED) batch.restarts[j] = read.restarts[31 - j];
  }
}

// Returns the block's total. Where the order of merging cannot matter, the runs need no totals of their own.
template <bool STORES>
inline State sweep(constant Args& a, Index block, State carry) {
  const Index first = block * RUNNING_BLOCK_ROWS;
  const Index end = min(first + RUNNING_BLOCK_ROWS, Index(a.rows));
  const long step = a.reversed ? -1 : 1;
  State stretches = Scan::identity();
  State runs = Scan::identity();
  State state = carry;
  Batch batch;
  Stored spare[32];
  for (Index base = first; base < end; base += 32) {
    const uint count = min(end - base, Index(32));
    count == 32 ? read_batch(a, base, batch) : read_odd_batch(a, base, count, batch);
    const bool direct = count == 32 && !a.reversed;
    Stored* results = direct ? a.results + base : spare;
    for (uint run = 0; run < 32; run += RUN_ROWS) {
      if (!ANY_ORDER) state = Scan::merge(Scan::merge(carry, stretches), runs);
      State total = Scan::identity();
      for (uint k = 0; k < RUN_ROWS; k++) {
        const State own = Scan::of(batch.values[run + k], SEGMENTED && batch.restarts[run + k]);
        total = Scan::merge(total, own);
        state = Scan::merge(state, own);
        if (STORES) results[run + k] = convert<Stored>(Fold::result(state.inner));
      }
      runs = Scan::merge(runs, total);
    }
    for (uint j = 0; STORES && !direct && j < count; j++) {
      a.results[(a.reversed ? a.rows - 1 - base : base) + step * j] = spare[j];
    }
    if ((base + 32) % (RUN_ROWS * STRETCH_RUNS) != 0) continue;
    stretches = Scan::merge(stretches, runs);
    runs = Scan::identity();
  }
  return stretches;
}

PER_ITEM total_blocks(constant Args& a, Index block) { states_of(a)[block] = sweep<false>(a, block, Scan::identity()); }

PER_TASK carry_blocks(constant Args& a, Task) {
  State* states = states_of(a);
  const uint share = (a.blocks + GROUP_SIZE - 1) / GROUP_SIZE;
  State shares = Scan::identity();
  for (uint first = 0; first < a.blocks; first += share) {
    State carry = shares;
    State total = Scan::identity();
    for (uint block = first; block < min(first + share, a.blocks); block++) {
      const State own = states[block];
      states[block] = carry;
      carry = Scan::merge(carry, own);
      total = Scan::merge(total, own);
    }
    shares = Scan::merge(shares, total);
  }
}

PER_ITEM scan_blocks(constant Args& a, Index block) {
  sweep<true>(a, block, a.states ? states_of(a)[block] : Scan::identity());
}

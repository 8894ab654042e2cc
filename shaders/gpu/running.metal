// Inclusive scans, in the order that rows/aggregates/running.metal lays down. A threadgroup takes a block, and a thread
// a run. The program's outputs are the value, and whether the scan restarts at the row.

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

inline device State* states_of(constant Args& a) { return reinterpret_cast<device State*>(a.states); }

inline Index row_of(constant Args& a, Index i) { return a.reversed ? a.rows - 1 - i : i; }

struct Totals {
  State runs[GROUP_SIZE];
  State stretches[BLOCK_STRETCHES];
  // Values arrive and results leave through here, so that loads and stores coalesce. The spare column keeps runs in
  // different banks.
  Value0 staged[GROUP_SIZE][RUN_ROWS + 1];
};

// Replaces each state by the merge of those before it, and returns the merge of all.
inline State spread(threadgroup State* states, uint count) {
  State total = Scan::identity();
  for (uint i = 0; i < count; i++) {
    const State own = states[i];
    states[i] = total;
    total = Scan::merge(total, own);
  }
  return total;
}

// The kth row of the block that this thread loads and stores. It is in a run of the same SIMD group.
inline uint coalesced(Thread t, uint k) { return (t.simd * RUN_ROWS + k) * LANES + t.lane; }

// Reads the thread's run into `held`. Thread 0 gets the block's total.
inline State total_runs(constant Args& a, Thread t, thread State* held, threadgroup Totals& totals) {
  const Index base = t.group * RUNNING_BLOCK_ROWS;
  const uint count = min(uint(a.rows - base), uint(RUNNING_BLOCK_ROWS));
  Row rows[RUN_ROWS];
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) rows[k] = row_at(a, row_of(a, base + min(coalesced(t, k), count - 1)));
  uint restarts = 0;
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) {
    const uint j = coalesced(t, k);
    totals.staged[j / RUN_ROWS][j % RUN_ROWS] = or_neutral<Fold>(rows[k].v0, rows[k].k0);
    const uint word = SEGMENTED ? lanes_where(rows[k].v1) : 0;
    if (k == t.lane * RUN_ROWS / LANES) restarts = word >> t.lane * RUN_ROWS % LANES;
  }
  lanes_barrier();
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) held[k] = Scan::of(totals.staged[t.local][k], bit_of(restarts, k));
  State total = Scan::identity();
  // Rows past the end repeat the last, and come after every result that is stored or used.
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) total = Scan::merge(total, held[k]);
  totals.runs[t.local] = total;
  group_barrier();
  if (t.simd != 0) return total;
  if (t.lane < BLOCK_STRETCHES) totals.stretches[t.lane] = spread(totals.runs + t.lane * STRETCH_RUNS, STRETCH_RUNS);
  lanes_barrier();
  return t.lane == 0 ? spread(totals.stretches, BLOCK_STRETCHES) : total;
}

PER_THREAD total_blocks(constant Args& a, Thread t, threadgroup Totals& totals) {
  State held[RUN_ROWS];
  const State total = total_runs(a, t, held, totals);
  if (t.local == 0) states_of(a)[t.group] = total;
}

PER_THREAD carry_blocks(constant Args& a, Thread t, threadgroup Totals& totals) {
  device State* states = states_of(a);
  const uint share = (a.blocks + GROUP_SIZE - 1) / GROUP_SIZE;
  const uint end = min((t.local + 1) * share, a.blocks);
  State total = Scan::identity();
  for (uint block = t.local * share; block < end; block++) total = Scan::merge(total, states[block]);
  totals.runs[t.local] = total;
  group_barrier();
  if (t.local == 0) spread(totals.runs, GROUP_SIZE);
  group_barrier();
  State carry = totals.runs[t.local];
  // Loads go in batches, since each would otherwise wait behind the last store.
  for (uint first = t.local * share; first < end; first += RUN_ROWS) {
    State held[RUN_ROWS];
    UNROLL for (uint k = 0; k < RUN_ROWS; k++) held[k] = states[min(first + k, end - 1)];
    UNROLL for (uint k = 0; k < RUN_ROWS; k++) {
      if (first + k < end) states[first + k] = carry;
      carry = Scan::merge(carry, held[k]);
    }
  }
}

PER_THREAD scan_blocks(constant Args& a, Thread t, threadgroup Totals& totals) {
  State state = Scan::identity();
  if (a.states) state = states_of(a)[t.group];
  State held[RUN_ROWS];
  total_runs(a, t, held, totals);
  group_barrier();
  state = Scan::merge(Scan::merge(state, totals.stretches[t.local / STRETCH_RUNS]), totals.runs[t.local]);
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) {
    state = Scan::merge(state, held[k]);
    totals.staged[t.local][k] = Fold::result(state.inner);
  }
  lanes_barrier();
  const Index base = t.group * RUNNING_BLOCK_ROWS;
  UNROLL for (uint k = 0; k < RUN_ROWS; k++) {
    const uint j = coalesced(t, k);
    const Value0 result = totals.staged[j / RUN_ROWS][j % RUN_ROWS];
    if (j < a.rows - base) a.results[row_of(a, base + j)] = convert<Stored>(result);
  }
}

// An inclusive scan in one pass, for folds that give the same bits however they are bracketed. Each threadgroup posts
// its block's total, and adds up those before it until it meets one that includes all the rest (Merrill and Garland's
// decoupled look-back). That needs a GPU on which a threadgroup that has started keeps running, which Metal does not
// promise. The program's outputs are the value, and whether the scan restarts at the row.

#include "gpu/lanes.metal"
#include "rows/aggregates/folds.metal"
#include "rows/aggregates/running.metal"

struct Args {
  // Zeroed. A post for each block, and then the number of blocks that have started. Absent for a lone block.
  device atomic_uint* posts;
  device Stored* results;
  uint reversed;
  uint rows;
};

#ifdef __CUDACC_RTC__
// While some threadgroups look back, others must be loading.
constexpr uint groups_at_once(const Args*) { return 4; }
#endif

typedef Restarting<Fold, SEGMENTED> Scan;
typedef Scan::State State;

enum : uint { SIMD_ROWS = LANES * THREAD_ROWS, FEW_ROWS = THREAD_ROWS / 3 };

struct Block {
  // Values arrive and results leave through here, so that loads and stores coalesce. THREAD_ROWS is odd, which keeps
  // threads in different banks.
  Value0 staged[GROUP_SIZE * THREAD_ROWS];
  uint restarts[SIMDS * THREAD_ROWS];
  State totals[SIMDS];
  Value0 carry;
  uint number;
};

// A post is 64 bits in three of its four words. Each has the post's kind beside its bits, so that no fence is needed.
enum : uint { POST_WORDS = 4, POST_BITS = 22, OWN_TOTAL = 1, FULL_TOTAL = 2 };

inline void post(constant Args& a, uint block, uint lane, uint kind, Value0 total) {
  if (lane >= 3) return;
  const uint bits = uint(to_cell(total) >> lane * POST_BITS) & low_bits(POST_BITS);
  store_word(a.posts + block * POST_WORDS + lane, kind << POST_BITS | bits);
}

// Waits for the block's post. One that is full starts the scan afresh.
inline State read_post(constant Args& a, uint block) {
  for (;;) {
    uint words[3];
    UNROLL for (uint k = 0; k < 3; k++) words[k] = load_word(a.posts + block * POST_WORDS + k);
    const uint kind = words[0] >> POST_BITS;
    if (kind == 0 || words[1] >> POST_BITS != kind || words[2] >> POST_BITS != kind) continue;
    ulong cell = 0;
    UNROLL for (uint k = 0; k < 3; k++) cell |= ulong(words[k] & low_bits(POST_BITS)) << k * POST_BITS;
    return State{from_cell<Value0>(cell), kind == FULL_TOTAL};
  }
}

inline State merged_through_lane(State x, uint lane) {
  const uint restarts = lanes_where(x.restarted) & low_bits(lane + 1);
  const uint reach = restarts ? lane - (31 - clz(restarts)) : lane;
  UNROLL for (uint distance = 1; distance < LANES; distance *= 2) {
    const Value0 below = from_lane(x.inner, (lane - distance) % LANES);
    if (reach >= distance) x.inner = Fold::merge(below, x.inner);
  }
  return State{x.inner, restarts != 0};
}

// The merge of all blocks before this one. A whole SIMD group looks back, at a block each.
inline Value0 carry_into(constant Args& a, uint block, uint lane) {
  Value0 carry = Fold::identity();
  for (uint end = block;; end -= LANES) {
    State found = State{Fold::identity(), true};
    if (end + lane >= LANES) found = read_post(a, end + lane - LANES);
    const State through = merged_through_lane(found, lane);
    carry = Fold::merge(from_lane(through.inner, LANES - 1), carry);
    if (lanes_where(found.restarted)) return carry;
  }
}

inline Index row_of(constant Args& a, Index i) { return a.reversed ? a.rows - 1 - i : i; }

// The kth row of the block that this thread loads and stores. It belongs to a thread of the same SIMD group.
inline uint coalesced(Thread t, uint k) { return (t.simd * THREAD_ROWS + k) * LANES + t.lane; }

// Whether the addresses of a thread's rows differ by constants. Otherwise it takes few at a time, since their registers
// would halve the number of threadgroups that run at once.
inline bool is_plain(constant Args& a, uint count) { return !a.reversed && count == SIMDS * SIMD_ROWS; }

inline void stage_row(Thread t, uint k, Row row, threadgroup Block& block) {
  block.staged[coalesced(t, k)] = or_neutral<Fold>(row.v0, row.k0);
  const uint word = SEGMENTED ? lanes_where(row.v1) : 0;
  if (SEGMENTED && t.lane == 0) block.restarts[t.simd * THREAD_ROWS + k] = word;
}

// Returns a bit for each of the thread's own rows at which the scan restarts.
inline uint stage_rows(constant Args& a, Thread t, Index base, uint count, threadgroup Block& block) {
  if (is_plain(a, count)) {
    Row rows[THREAD_ROWS];
    UNROLL for (uint k = 0; k < THREAD_ROWS; k++) rows[k] = row_of_lane(a, base + t.simd * SIMD_ROWS, k, t.lane);
    UNROLL for (uint k = 0; k < THREAD_ROWS; k++) stage_row(t, k, rows[k], block);
  } else {
    // Rows past the end repeat the last, and come after every result that is stored or used.
    for (uint first = 0; first < THREAD_ROWS; first += FEW_ROWS) {
      Row rows[FEW_ROWS];
      UNROLL for (uint k = 0; k < FEW_ROWS; k++) {
        rows[k] = row_at(a, row_of(a, base + min(coalesced(t, first + k), count - 1)));
      }
      UNROLL for (uint k = 0; k < FEW_ROWS; k++) stage_row(t, first + k, rows[k], block);
    }
  }
  lanes_barrier();
  if (!SEGMENTED) return 0;
  const uint first = t.local * THREAD_ROWS;
  const ulong words = ulong(block.restarts[(first + THREAD_ROWS - 1) / 32]) << 32 | block.restarts[first / 32];
  return uint(words >> first % 32);
}

PER_THREAD scan_blocks(constant Args& a, Thread t, threadgroup Block& block) {
  // Blocks are handed out in the order in which threadgroups start, so none waits for one that is yet to.
  if (t.local == 0) block.number = a.posts ? fetch_add(a.posts + t.groups * POST_WORDS, 1) : 0;
  group_barrier();
  const uint number = block.number;
  const Index base = number * (GROUP_SIZE * THREAD_ROWS);
  const uint count = min(uint(a.rows - base), uint(GROUP_SIZE * THREAD_ROWS));
  const uint restarts = stage_rows(a, t, base, count, block);

  threadgroup Value0* own = block.staged + t.local * THREAD_ROWS;
  State state = Scan::identity();
  UNROLL for (uint k = 0; k < THREAD_ROWS; k++) state = Scan::merge(state, Scan::of(own[k], bit_of(restarts, k)));
  const State through = merged_through_lane(state, t.lane);
  if (t.lane == LANES - 1) block.totals[t.simd] = through;
  const uint below = (t.lane - 1) % LANES;
  const State lanes_before = State{from_lane(through.inner, below), from_lane(uint(through.restarted), below) != 0};
  group_barrier();

  if (t.simd == 0) {
    Value0 carry = Fold::identity();
    if (a.posts) {
      State total = Scan::identity();
      UNROLL for (uint simd = 0; simd < SIMDS; simd++) total = Scan::merge(total, block.totals[simd]);
      post(a, number, t.lane, total.restarted ? FULL_TOTAL : OWN_TOTAL, total.inner);
      carry = carry_into(a, number, t.lane);
      if (!total.restarted) post(a, number, t.lane, FULL_TOTAL, Fold::merge(carry, total.inner));
    }
    if (t.lane == 0) block.carry = carry;
  }
  group_barrier();

  state = State{block.carry, false};
  for (uint simd = 0; simd < t.simd; simd++) state = Scan::merge(state, block.totals[simd]);
  if (t.lane > 0) state = Scan::merge(state, lanes_before);
  UNROLL for (uint k = 0; k < THREAD_ROWS; k++) {
    state = Scan::merge(state, Scan::of(own[k], bit_of(restarts, k)));
    own[k] = Fold::result(state.inner);
  }
  lanes_barrier();
  if (is_plain(a, count)) {
    device Stored* results = a.results + (base + coalesced(t, 0));
    UNROLL for (uint k = 0; k < THREAD_ROWS; k++) results[k * LANES] =
        convert<Stored>(Value0(block.staged[coalesced(t, k)]));
    return;
  }
  for (uint j = coalesced(t, 0); j < min(count, (t.simd + 1) * SIMD_ROWS); j += LANES) {
    a.results[row_of(a, base + j)] = convert<Stored>(Value0(block.staged[j]));
  }
}

// Adds each row's terms to its group's cells. The first output is the group. Each thread has its own copy of the first
// `hot` groups, and takes a share of their rows. With SPLIT there are more groups than that, and each of those has one
// task that takes all its rows. Groups are numbered by first appearance, so the heavy ones are among the hot.

#include "cpu/cells.metal"
#include "rows/aggregates/terms.metal"

struct Args {
  // The table, whose start is also the first thread's copy, and from `copy_start` on the other copies.
  device ulong* cells;
  ulong copy_start;
  ulong copy_cells;
  // Cells for each group: up to `pairs_end` in pairs, up to `maxima_end` raised, and the rest added to.
  uint stride;
  uint pairs_end;
  uint maxima_end;
  // Rows of other groups are left out.
  uint first_group;
  uint groups;
  uint hot;
  uint copies;
  // The copies of each thread, a power of two. Neighbouring rows take different ones, so that with few groups an
  // addition need not wait for the one before it.
  uint lanes;
  uint rows;
};

// The terms of a tile, apart from the loop that adds them so that computing them vectorises. A null adds nothing, since
// a branch on it could not be predicted.
template <typename Term>
struct Terms {
  void put(uint, uint, Term, bool) {}
  void take(uint, ulong*) {}
  void take_run(ulong*) {}
};

template <>
struct Terms<AddTerm> {
  uint cell[32];
  ulong value[32];
  void put(uint j, uint start, AddTerm term, bool valid) {
    cell[j] = start + term.cell;
    value[j] = valid ? term.value : 0;
  }
  void take(uint j, ulong* cells) { cells[cell[j]] += value[j]; }
  void take_run(ulong* cells) {
    ulong sum = 0;
    for (uint j = 0; j < 32; j++) sum += value[j];
    cells[cell[0]] += sum;
  }
};

template <>
struct Terms<MaxTerm> {
  uint cell[32];
  ulong value[32];
  void put(uint j, uint start, MaxTerm term, bool valid) {
    cell[j] = start + term.cell;
    value[j] = valid ? term.value : 0;
  }
  void take(uint j, ulong* cells) { cells[cell[j]] = max(cells[cell[j]], value[j]); }
  void take_run(ulong* cells) {
    ulong most = cells[cell[0]];
    for (uint j = 0; j < 32; j++) most = max(most, value[j]);
    cells[cell[0]] = most;
  }
};

template <>
struct Terms<PairTerm> {
  uint cell[32];
  ulong low[32];
  ulong high[32];
  void put(uint j, uint start, PairTerm term, bool valid) {
    cell[j] = start + (valid ? term.cell : 0);
    low[j] = valid ? term.low : 0;
    high[j] = valid ? term.high : 0;
  }
  void take(uint j, ulong* cells) { add_pair(cells + cell[j], low[j], high[j]); }
  // Its cell depends on its exponent too.
  void take_run(ulong* cells) {
    for (uint j = 0; j < 32; j++) take(j, cells);
  }
};

enum : uint { CACHED_GROUPS = 1 << 13 };

#define DECLARE(n) Terms<Value##n> terms##n;
#define PUT(n) terms##n.put(j, start, row.v##n, row.k##n);
#define TAKE(n) terms##n.take(j, cells);
#define TAKE_RUN(n) terms##n.take_run(cells);

template <typename Term>
inline void add_term(ulong*, Term, bool) {}
inline void add_term(ulong* cells, AddTerm term, bool valid) { cells[term.cell] += valid ? term.value : 0; }
inline void add_term(ulong* cells, MaxTerm term, bool valid) {
  cells[term.cell] = max(cells[term.cell], valid ? term.value : 0);
}
inline void add_term(ulong* cells, PairTerm term, bool valid) {
  add_pair(cells + (valid ? term.cell : 0), valid ? term.low : 0, valid ? term.high : 0);
}

#define ADD(n) add_term(cells + ulong(row.v0) * a.stride, row.v##n, row.k##n);

// Where computing the terms cannot vectorise, storing them for a second loop would only add work.
inline void take_row_by_row(constant Args& a, Tile tile, Index base, uint count, ulong* cells) {
  uint faults = 0;
  for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
    faults |= row.fault;
    if (!row.keep) continue;
    EACH_OUTPUT(ADD)
  }
  if (faults) report_faults(a, base, count);
}

inline void take_tile(constant Args& a, Tile tile, Index base, uint count, ulong* cells) {
  if (ROW_BY_ROW) return take_row_by_row(a, tile, base, count, cells);
  EACH_OUTPUT(DECLARE)
  uint starts[32];
  uint kept = 0;
  uint faults = 0;
  INDEPENDENT for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
    // A table that threads copy is small.
    starts[j] = row.v0 * a.stride;
    const uint start = starts[j] + (j & (a.lanes - 1)) * uint(a.copy_cells);
    EACH_OUTPUT(PUT)
    kept |= uint(row.keep) << j;
    faults |= row.fault;
  }
  if (faults) report_faults(a, base, count);
  if (a.hot > CACHED_GROUPS) {
    for (uint j = 0; j < count; j++) __builtin_prefetch(cells + starts[j]);
  }
  if (kept == ~0u) {
    // Rows in the order of time or of their key come in runs of one group, and each would wait for the store before it.
    uint differs = 0;
    for (uint j = 0; j < 32; j++) differs |= starts[j] ^ starts[0];
    if (!differs) {
      EACH_OUTPUT(TAKE_RUN)
      return;
    }
    _Pragma("GCC unroll 4") for (Index j = 0; j < 32; j++) { EACH_OUTPUT(TAKE) }
    return;
  }
  for (; kept; kept &= kept - 1) {
    const uint j = ctz(kept);
    EACH_OUTPUT(TAKE)
  }
}

COLD void take_last_tile(const Args a, Index base, ulong* table) {
  take_tile(a, tile_at(a, base, a.rows - base), base, a.rows - base, table);
}

inline void take_share(constant Args& a, Task task) {
  ulong* table = copy_of(a, a.copies > a.lanes ? task.worker * a.lanes : 0);
  const Index tiles = a.rows / 32;
  for (Index tile = share_start(task, tiles), end = share_end(task, tiles); tile < end; tile++) {
    if (ROW_BY_ROW ? has_no_nulls(a) : is_dense(a)) {
      take_tile(a, dense(tile_at(a, tile * 32, 32)), tile * 32, 32, table);
    } else {
      take_tile(a, tile_at(a, tile * 32, 32), tile * 32, 32, table);
    }
  }
  if (task.index == task.count - 1 && a.rows % 32) take_last_tile(a, tiles * 32, table);
}

enum : uint { WAITING = 128 };

// Rows wait in a queue between the request for their cells and the adding.
inline void take_own_groups(constant Args& a, Task task) {
  ulong* copy = copy_of(a, task.index);
  const Index hot_start = share_start(task, a.rows) / 32 * 32;
  const Index hot_end = task.index == task.count - 1 ? a.rows : share_end(task, a.rows) / 32 * 32;
  uint rows[WAITING];
  ulong* places[WAITING];
  uint queued = 0;
  uint done = 0;
  for (Index base = 0; base < a.rows; base += 32) {
    const uint count = min(a.rows - base, Index(32));
    Tile tile = tile_at(a, base, count);
    const bool takes_hot = base >= hot_start && base < hot_end;
    uint groups[32];
    uint kept = 0;
    uint faults = 0;
    INDEPENDENT for (uint j = 0; j < count; j++) {
      Row row = row_in(a, tile, base + j, j);
      const uint group = groups[j] = row.v0 - a.first_group;
      const uint owner = ((group >> 9) * 0x9e3779b1u >> 16) * task.count >> 16;
      const bool hot = group < a.hot;
      kept |= uint(row.keep & (group < a.groups) & ((hot & takes_hot) | (!hot & (owner == task.index)))) << j;
      faults |= row.fault;
    }
    if (faults) report_faults(a, base, count);
    for (; kept; kept &= kept - 1, queued++) {
      const uint j = ctz(kept);
      ulong* cells = (groups[j] < a.hot ? copy : a.cells) + ulong(groups[j]) * a.stride;
      __builtin_prefetch(cells, 1);
      __builtin_prefetch(cells + a.stride - 1, 1);
      rows[queued % WAITING] = base + j;
      places[queued % WAITING] = cells;
    }
    for (const uint left = base + 32 < a.rows ? WAITING - 64 : 0; queued - done > left; done++) {
      Row row = row_at(a, rows[done % WAITING]);
      ulong* cells = places[done % WAITING];
      const uint j = 0;
      const uint start = 0;
      EACH_OUTPUT(DECLARE)
      EACH_OUTPUT(PUT)
      EACH_OUTPUT(TAKE)
    }
  }
}

PER_TASK accumulate(constant Args& a, Task task) {
  if (SPLIT) {
    take_own_groups(a, task);
  } else {
    take_share(a, task);
  }
}

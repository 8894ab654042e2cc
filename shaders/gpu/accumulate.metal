// Adds each row's terms to its group's cells. The first output is the group. Each threadgroup works in private copies
// of the first `hot` groups and merges them at the end. Groups are numbered by first appearance, so the heavy ones are
// among the hot, and do not make all threads queue at one address.

#include "gpu/cells.metal"
#include "rows/aggregates/terms.metal"

struct Args {
  device atomic_uint* cells;
  // Cells for each group: up to `pairs_end` in pairs, up to `maxima_end` raised, and the rest added to.
  uint stride;
  uint pairs_end;
  uint maxima_end;
  // Rows of other groups are left out.
  uint first_group;
  uint groups;
  uint hot;
  uint copies;
  uint pass;
  uint rows;
};

struct Private {
  atomic_uint words[PRIVATE_CELLS * 2];
};

template <bool OWN, typename Cells>
inline void take(constant Args&, Cells, device atomic_uint*, uint) {}

template <bool OWN, typename Cells>
inline void take(constant Args& a, Cells cells, device atomic_uint*, AddTerm term) {
  if (a.pass == 0) add_to_cell(cells + term.cell * 2, term.value, OWN);
}

template <bool OWN, typename Cells>
inline void take(constant Args& a, Cells cells, device atomic_uint*, PairTerm term) {
  if (a.pass == 0) add_to_cells(cells + term.cell * 2, term.low, term.high, OWN);
}

template <bool OWN, typename Cells>
inline void take(constant Args& a, Cells cells, device atomic_uint* settled, MaxTerm term) {
  raise_cell(cells + term.cell * 2, term.value, a.pass, settled + term.cell * 2);
}

inline ulong cell_of(threadgroup Private& own, uint cell) {
  return join_words(load_word(&own.words[cell * 2]), load_word(&own.words[cell * 2 + 1]));
}

inline void merge_copies(constant Args& a, Thread t, threadgroup Private& own) {
  const uint size = a.hot * a.stride;
  for (uint i = t.local; i < size * a.copies; i += GROUP_SIZE) {
    const ulong value = cell_of(own, i);
    const uint place = i % a.stride;
    device atomic_uint* cell = a.cells + i % size * 2;
    if (place < a.pairs_end) {
      if (place % 2 == 0) add_to_cells(cell, value, cell_of(own, i + 1), false);
    } else if (place >= a.maxima_end) {
      add_to_cell(cell, value, false);
    } else if (a.pass == 0) {
      raise_cell(cell, value, 0, cell);
    } else {
      raise_word(cell, uint(value));
    }
  }
}

PER_THREAD accumulate(constant Args& a, Thread t, threadgroup Private& own) {
  const uint size = a.hot * a.stride;
  for (uint i = t.local; i < size * a.copies * 2; i += GROUP_SIZE) store_word(&own.words[i], 0);
  group_barrier();
  const uint copy = t.local % a.copies * size;
  for (ulong base = t.group * (TILES * GROUP_SIZE); base < a.rows; base += t.groups * (TILES * GROUP_SIZE)) {
    const uint count = min(uint(a.rows - base), uint(TILES * GROUP_SIZE));
    Row rows[TILES];
    UNROLL for (uint tile = 0; tile < TILES; tile++) {
      rows[tile] = row_at(a, Index(base) + min(tile * GROUP_SIZE + t.local, count - 1));
    }
    UNROLL for (uint tile = 0; tile < TILES; tile++) {
      const uint j = tile * GROUP_SIZE + t.local;
      if (j >= count) continue;
      const Row row = rows[tile];
      report_fault(a, row, Index(base) + j);
      const uint group = row.v0 - a.first_group;
      if (!row.keep || group >= a.groups) continue;
      device atomic_uint* cells = a.cells + ulong(group) * a.stride * 2;
#define TAKE_OWN(n) \
  if (row.k##n) take<true>(a, &own.words[(copy + group * a.stride) * 2], cells, row.v##n);
#define TAKE(n) \
  if (row.k##n) take<false>(a, cells, cells, row.v##n);
      if (group < a.hot) {
        EACH_OUTPUT(TAKE_OWN)
      } else {
        EACH_OUTPUT(TAKE)
      }
    }
  }
  group_barrier();
  merge_copies(a, t, own);
}

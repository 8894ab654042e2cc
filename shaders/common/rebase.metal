// Once chunks lie end to end, what each one's offsets, views or indices pointed to has moved. These kernels follow it,
// in place unless `To` is wider than `From`. An item is `block` rows.

#include "rows/core/parts.metal"
#include "rows/core/values.metal"

struct Args {
  device const From* from;
  device To* to;
  device const long* starts;
  // What to add, by target: a chunk's child, or in a dense union one of its `fan` children by type code.
  device const long* adds;
  device const int8_t* codes;
  uint fan;
  // A list view's.
  device const From* sizes;
  device const uint* validity;
  // By chunk, the greatest result.
  device const long* limits;
  // What to replace each sum with.
  device const uint* renumbered;
  // By target, the complement of the first row used, and the row after the last.
  device atomic_uint* extents;
  uint parts;
  uint block;
};

inline ulong block_end(constant Args& a, Index item) {
  return min((ulong(item) + 1) * a.block, ulong(a.starts[a.parts]));
}

inline bool is_used(constant Args& a, ulong row) {
  return (!a.validity || bit_of(a.validity[row / 32], row % 32)) && (!a.sizes || a.sizes[row] > 0);
}

inline ulong target_of(constant Args& a, uint part, ulong row) {
  return a.codes ? ulong(part) * a.fan + ulong(a.codes[row]) : part;
}

// Offsets and run ends, where every row counts.
PER_ITEM rebase_all(constant Args& a, Index item) {
  uint part = 0;
  for (ulong row = ulong(item) * a.block, end = block_end(a, item); row < end;) {
    part = part_of(a.starts, a.parts, row, part);
    const long add = a.adds[part];
    const long limit = a.limits[part] - add;
    for (const ulong stop = min(end, ulong(a.starts[part + 1])); row < stop; row++) {
      a.to[row] = To(min(long(a.from[row]), limit) + add);
    }
  }
}

// Dictionary indices, and the offsets of list views and dense unions. Rows that point nowhere get 0.
PER_ITEM rebase_used(constant Args& a, Index item) {
  uint part = 0;
  for (ulong row = ulong(item) * a.block, end = block_end(a, item); row < end; row++) {
    part = part_of(a.starts, a.parts, row, part);
    long moved = 0;
    if (is_used(a, row)) {
      moved = long(a.from[row]) + a.adds[target_of(a, part, row)];
      if (a.renumbered) moved = a.renumbered[moved];
    }
    a.to[row] = To(moved);
  }
}

PER_ITEM rebase_views(constant Args& a, Index item) {
  uint part = 0;
  for (ulong row = ulong(item) * a.block, end = block_end(a, item); row < end; row++) {
    part = part_of(a.starts, a.parts, row, part);
    if (a.to[row * 4] > 12) a.to[row * 4 + 2] = To(a.to[row * 4 + 2] + a.adds[part]);
  }
}

// Into zeroed words.
PER_ITEM find_extents(constant Args& a, Index item) {
  uint part = 0;
  for (ulong row = ulong(item) * a.block, end = block_end(a, item); row < end; row++) {
    part = part_of(a.starts, a.parts, row, part);
    if (!is_used(a, row)) continue;
    device atomic_uint* extent = a.extents + target_of(a, part, row) * 2;
    fetch_max(extent, ~uint(a.from[row]));
    fetch_max(extent + 1, uint(a.from[row]) + (a.sizes ? uint(a.sizes[row]) : 1u));
  }
}

// For each row, the fold of a range of rows. The program's output is the value. Nothing is ever subtracted, so a NaN,
// an infinity or a huge value leaves no trace in later ranges.
//
// A pyramid holds the totals of aligned blocks of 16, 256, ... rows, from which any range is put together in few steps.
// Neighbouring ranges mostly overlap, so one thread takes a run of them and splits each at a row that they share. Each
// half then differs from its neighbour's by a few rows. The order of merging is the same on every device.

#include "rows/aggregates/range_folds.metal"

enum : uint { FAN = 16, RUN_RANGES = 32 };

struct Total {
  Fold::State inner;
  ulong count;
};

struct Args {
  // The levels of the pyramid, end to end.
  device ulong* pyramid;
  device const uint* starts;
  device const uint* ends;
  device Stored* totals;
  device uint* counts;
  // Where the level that is being built starts, and where the level below it does.
  uint level;
  uint below;
  uint rows;
};

inline device Total* pyramid_of(constant Args& a) { return reinterpret_cast<device Total*>(a.pyramid); }

inline Total no_rows() { return Total{Fold::identity(), 0}; }

inline Total merged(Total x, Total y) { return Total{Fold::merge(x.inner, y.inner), x.count + y.count}; }

inline Total with_rows(constant Args& a, Total total, uint start, uint end) {
  for (uint i = start; i < end; i++) {
    const Row row = row_at(a, i);
    if (row.k0) total = merged(total, Total{Fold::of(row.v0), 1});
  }
  return total;
}

NO_INLINE Total long_range(constant Args& a, uint start, uint end) {
  uint low = (start + FAN - 1) / FAN;
  uint high = end / FAN;
  Total total = with_rows(a, with_rows(a, no_rows(), start, low * FAN), high * FAN, end);
  device const Total* level = pyramid_of(a);
  for (uint size = a.rows / FAN; low < high; level += size, size /= FAN, low /= FAN, high /= FAN) {
    for (; low < high && low % FAN != 0; low++) total = merged(total, level[low]);
    for (; low < high && high % FAN != 0; high--) total = merged(total, level[high - 1]);
  }
  return total;
}

inline Total with_range(constant Args& a, Total total, uint start, uint end) {
  return end - start < 2 * FAN ? with_rows(a, total, start, end) : merged(total, long_range(a, start, end));
}

PER_ITEM total_rows(constant Args& a, Index block) {
  pyramid_of(a)[block] = with_rows(a, no_rows(), uint(block) * FAN, uint(block) * FAN + FAN);
}

PER_ITEM total_blocks(constant Args& a, Index block) {
  Total total = no_rows();
  for (uint i = 0; i < FAN; i++) total = merged(total, pyramid_of(a)[a.below + block * FAN + i]);
  pyramid_of(a)[a.level + block] = total;
}

// No range may end before it starts.
PER_ITEM fold_ranges(constant Args& a, Index run) {
  const Index offset = run * RUN_RANGES;
  const uint count = min(uint(a.rows - offset), uint(RUN_RANGES));
  device const uint* starts = a.starts + offset;
  device const uint* ends = a.ends + offset;
  Total left_halves[RUN_RANGES];
  for (uint first = 0; first < count;) {
    const uint pivot = ends[first];
    uint last = first + 1;
    while (last < count && starts[last] <= pivot && starts[last] >= starts[last - 1] && ends[last] >= ends[last - 1]) {
      last++;
    }
    Total total = no_rows();
    uint reached = pivot;
    for (uint j = last; j-- > first; reached = starts[j]) {
      total = with_range(a, total, starts[j], reached);
      left_halves[j] = total;
    }
    total = no_rows();
    for (reached = pivot; first < last; reached = ends[first++]) {
      total = with_range(a, total, reached, ends[first]);
      const Total whole = merged(left_halves[first], total);
      a.totals[offset + first] = Fold::result(whole.inner);
      a.counts[offset + first] = uint(whole.count);
    }
  }
}

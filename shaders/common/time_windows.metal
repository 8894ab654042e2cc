// For each row, the range of its group's rows whose times lie between an earlier time and its own. The times ascend
// within each group. The program's outputs are the earlier time, the group's first row, and the row after its last.

#include "rows/core/values.metal"

enum : uint { RUN_WINDOWS = 128 };

struct Args {
  device const long* times;
  device uint* starts;
  device uint* ends;
  // Whether rows at exactly the earlier time, and at exactly the row's own, are inside the window.
  uint has_left;
  uint has_right;
  uint rows;
};

// The first row from `low` on whose time is later than the limit, or else `high`.
inline uint search_times(device const long* times, long limit, uint low, uint high) {
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    const bool is_later = times[middle] > limit;
    high = is_later ? middle : high;
    low = is_later ? low : middle + 1;
  }
  return low;
}

// The same, where the answer is likely to be `guess` or a row soon after it.
inline uint advance_in_times(device const long* times, long limit, uint guess, uint low, uint high) {
  if (guess > low && times[guess - 1] > limit) return search_times(times, limit, low, guess);
  for (uint tries = 0; tries < 4 && high - guess >= 4; tries++) {
    uint passed = 0;
    for (uint k = 0; k < 4; k++) passed += uint(times[guess + k] <= limit);
    guess += passed;
    if (passed < 4) return guess;
  }
  return search_times(times, limit, guess, high);
}

// The first row whose time is later than the limit or, unless it `passes_equal`, is the limit.
inline uint bound_of(device const long* times, long limit, bool passes_equal, uint guess, uint low, uint high) {
  if (!passes_equal && limit == long(1ul << 63)) return low;
  return advance_in_times(times, limit - long(!passes_equal), max(guess, low), low, high);
}

PER_ITEM find_windows(constant Args& a, Index run) {
  const uint first = uint(run) * RUN_WINDOWS;
  const uint count = min(a.rows - first, uint(RUN_WINDOWS));
  uint start = first;
  uint end = first;
  for (uint i = first; i < first + count; i++) {
    const Row row = row_at(a, i);
    start = bound_of(a.times, row.v0, a.has_left == 0, start, row.v1, row.v2);
    end = bound_of(a.times, a.times[i], a.has_right != 0, end, row.v1, row.v2);
    a.starts[i] = min(start, end);
    a.ends[i] = end;
  }
}

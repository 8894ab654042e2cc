// Row functions about where rows stand.

#include "rows/core/values.metal"

// It wraps, so a step before the first row lands past the last, where a lookup gives null.
inline ulong op_step(ulong row, ulong step) { return row + step; }

inline ulong op_scaled(ulong row, ulong factor) { return row * factor; }

template <typename T>
inline bool op_starts_run(Maybe<T> x, Maybe<T> before) {
  return !before.valid | (x.value != before.value);
}

inline Maybe<ulong> op_row_within(ulong row, uint start, uint end) { return maybe(row, (row >= start) & (row < end)); }

inline bool op_same_row(ulong row, uint other) { return row == other; }

// How many of the ascending words are below `word`.
inline uint op_words_below(device const uint* words, uint count, uint word) {
  uint low = 0;
  for (uint high = count; low < high;) {
    const uint middle = low + (high - low) / 2;
    if (words[middle] < word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

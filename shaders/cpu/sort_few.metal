// Sorts a few rows on their whole keys, which are the program's outputs. It takes one launch, where a radix sort takes
// five. The first output never falls as the keys rise. It deals the rows into buckets, and each is then merge-sorted.

#include "rows/keys/order.metal"

struct Args {
  device uint* rows;
  uint length;
};

enum : uint { BUCKET_BITS = 11, BUCKETS = 1 << BUCKET_BITS };

NO_INLINE int compare_rows(constant Args& a, uint first, uint second) {
  const Row x = row_at(a, first);
  const Row y = row_at(a, second);
  EACH_OUTPUT(COMPARE_OUTPUT)
  return 0;
}

inline bool precedes(constant Args& a, const ulong* words, uint x, uint y) {
  return words[x] != words[y] ? words[x] < words[y] : compare_rows(a, x, y) < 0;
}

NO_INLINE void merge_sort(constant Args& a, const ulong* words, uint* rows, uint count, uint* spare) {
  if (count <= 8) {
    for (uint next = 1; next < count; next++) {
      const uint row = rows[next];
      uint place = next;
      for (; place > 0 && precedes(a, words, row, rows[place - 1]); place--) rows[place] = rows[place - 1];
      rows[place] = row;
    }
    return;
  }
  const uint middle = count / 2;
  merge_sort(a, words, rows, middle, spare);
  merge_sort(a, words, rows + middle, count - middle, spare);
  for (uint i = 0; i < middle; i++) spare[i] = rows[i];
  for (uint left = 0, right = middle, place = 0; left < middle; place++) {
    rows[place] = right < count && precedes(a, words, rows[right], spare[left]) ? rows[right++] : spare[left++];
  }
}

PER_TASK sort_few(constant Args& a, Task) {
  ulong words[FEW_ROWS];
  ushort buckets[FEW_ROWS];
  ushort ends[BUCKETS + 1] = {};
  uint spare[FEW_ROWS / 2];
  // Nulls and NaNs lie at the ends of all words, and would stretch the range.
  ulong lowest = ~0ul;
  ulong highest = 0;
  for (uint i = 0; i < a.length; i++) {
    words[i] = row_at(a, i).v0;
    lowest = min(lowest, words[i] - 1);
    highest = max(highest, words[i] + 1);
  }
  highest = max(highest, lowest);
  const uint shift = 64 - BUCKET_BITS - min(uint(clz(highest - lowest)), 64 - BUCKET_BITS);
  for (uint i = 0; i < a.length; i++) {
    buckets[i] = (min(max(words[i], lowest), highest) - lowest) >> shift;
    ends[buckets[i] + 1]++;
  }
  for (uint bucket = 0, total = 0; bucket < BUCKETS; bucket++) ends[bucket] = total += ends[bucket];
  for (uint i = 0; i < a.length; i++) a.rows[ends[buckets[i]]++] = i;
  for (uint start = 0; start < a.length;) {
    const uint end = ends[buckets[a.rows[start]]];
    if (end - start > 1) merge_sort(a, words, a.rows + start, end - start, spare);
    start = end;
  }
}

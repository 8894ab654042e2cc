// Row functions of the table verbs that repeat, pick or move rows.

#include "rows/core/values.metal"

// How many rows a list gives when it is exploded.
inline uint op_exploded_rows(Maybe<Range> list, uint if_empty, uint if_null) {
  return !list.valid ? if_null : list.value.size == 0 ? if_empty : uint(list.value.size);
}

inline uint op_exploded_start(Maybe<Range> list) {
  return list.valid && list.value.size > 0 ? uint(list.value.start) : uint(NO_ROW);
}

inline uint op_same_count(uint count, uint other, thread uint& fault) {
  fault = count != other;
  return count;
}

// Whether a row is kept, given the first and the last row of its group.
inline bool op_is_group_end(uint row, ulong first, ulong last, bool keeps_first, bool only_single) {
  return only_single ? first == last : (row == last) | (keeps_first & (row == first));
}

// SplitMix64 (Steele, Lea and Flood, 2014). With one seed, no two rows get the same word.
inline ulong mixed_word(ulong x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
  x = (x ^ x >> 27) * 0x94d049bb133111ebul;
  return x ^ x >> 31;
}

inline ulong op_random_word(ulong row, ulong seed) {
  return mixed_word(mixed_word(seed) + (row + 1) * 0x9e3779b97f4a7c15ul);
}

inline uint op_random_row(uint draw, ulong seed, ulong rows) { return uint(op_random_word(draw, seed) % rows); }

// A grid's cells lie column after column. A column past the last has none.
inline Maybe<uint> op_grid_cell(uint row, uint column, uint height, uint width) {
  return maybe(column * height + row, column < width);
}

// How many whole numbers lie from `first` to `last` and are not negative. Too many for a column give the largest uint.
inline uint op_naturals_between(Maybe<long> first, Maybe<long> last) {
  const long from = max(first.value, 0l);
  return first.valid && last.valid && last.value >= from ? uint(min(last.value - from, long(~0u) - 1) + 1) : 0u;
}

inline long op_nth_natural(long first, uint row, uint start) { return max(first, 0l) + long(row - start); }

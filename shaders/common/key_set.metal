// Builds the bitmap of a set of integer keys; see rows/keys/key_set.metal. `Key` is their type.

#include "rows/keys/key_set.metal"

struct Args {
  device const Key* keys;
  device const uchar* validity;
  ulong shift;
  ulong lowest;
  // The place of the highest key.
  uint last;
  device atomic_uint* new_bits;
  device uint* new_ranks;
  device const uint* bits;
  device const uint* ranks;
  device uint* counts;
  device uint* rows_by_rank;
};

inline bool has_key(constant Args& a, Index row) { return (load_validity(a.validity, a.shift + row, 1) & 1) != 0; }
inline uint place_in(constant Args& a, Index row) { return uint(ulong(a.keys[row]) - a.lowest); }

// Per row, into zeroed words.
PER_ITEM mark_keys(constant Args& a, Index row) {
  if (!has_key(a, row)) return;
  const uint place = place_in(a, row);
  const uint bit = 1u << place % 32;
  if (!(load_word(a.new_bits + place / 32) & bit)) fetch_or(a.new_bits + place / 32, bit);
}

// The same for keys that rise from row to row. The first row of each word writes all of it, and is also its rank.
PER_ITEM mark_rising_keys(constant Args& a, Index row) {
  const uint word = place_in(a, row) / 32;
  if (row > 0 && place_in(a, row - 1) / 32 == word) return;
  uint bits = 0;
  for (Index next = row; next < a.items && place_in(a, next) / 32 == word; next++) bits |= 1u << place_in(a, next) % 32;
  store_word(a.new_bits + word, bits);
  a.new_ranks[word] = uint(row);
}

// Per word.
PER_ITEM count_keys(constant Args& a, Index word) { a.counts[word] = popcount(a.bits[word]); }

// Per row, for keys that do not repeat.
PER_ITEM store_rows(constant Args& a, Index row) {
  if (!has_key(a, row)) return;
  a.rows_by_rank[op_rank_in_key_set(a.keys[row], a.bits, a.lowest, a.last, a.ranks).value] = uint(row);
}

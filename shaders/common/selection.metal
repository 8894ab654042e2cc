// Making a selection, and compacting bitmaps by one.

#include "rows/core/selection.metal"
#include "rows/core/values.metal"

struct Args {
  device const uchar* bits;
  device const uchar* validity;
  ulong shift;
  device uint* new_mask;
  device uint* counts;
  device ulong* total;
  device const uint* mask;
  device const uint* starts;
  device atomic_uint* kept_bits;
  uint words;
  uint rows;
};

inline uint rows_in_word(constant Args& a, Index word) { return min(uint(a.rows - word * 32), 32u); }

// Per word: the rows that are valid and, if there are bits, true.
PER_ITEM make_mask(constant Args& a, Index word) {
  const uint count = rows_in_word(a, word);
  const ulong position = a.shift + word * 32;
  a.new_mask[word] =
      load_validity(a.bits, position, count) & load_validity(a.validity, position, count) & low_bits(count);
}

inline uint rows_in_unit(constant Args& a, Index unit) {
  uint count = 0;
  const Index end = min(Index((unit + 1) * UNIT_WORDS), Index(a.words));
  for (Index word = unit * UNIT_WORDS; word < end; word++) count += popcount(a.mask[word]);
  return count;
}

// Per unit.
PER_ITEM count_units(constant Args& a, Index unit) { a.counts[unit] = rows_in_unit(a, unit); }

// Once, for a short mask: the rows before each unit and after the last, and their total.
PER_ITEM count_in_turn(constant Args& a, Index) {
  uint total = 0;
  a.counts[0] = 0;
  for (Index unit = 0; unit * UNIT_WORDS < a.words; unit++) a.counts[unit + 1] = total += rows_in_unit(a, unit);
  *a.total = total;
}

// The bits that the mask selects, moved together at the low end.
inline uint extract_bits(uint bits, uint mask) {
#ifdef HAS_PEXT
  return __builtin_ia32_pext_si(bits, mask);
#else
  // Bitmaps are mostly ones, so the loop visits only the selected zeros.
  uint packed = mask ? low_bits(popcount(mask)) : 0;
  for (uint zeros = mask & ~bits; zeros; zeros &= zeros - 1) packed ^= 1u << popcount(mask & ~zeros & (zeros - 1));
  return packed;
#endif
}

// Per unit, into zeroed words. Only a unit's first and last word can be shared with its neighbours.
PER_ITEM compact_bits(constant Args& a, Index unit) {
  device atomic_uint* out = a.kept_bits + a.starts[unit] / 32;
  uint filled = a.starts[unit] % 32;
  bool shared = true;
  ulong pending = 0;
  const Index end = min(Index((unit + 1) * UNIT_WORDS), Index(a.words));
  for (Index word = unit * UNIT_WORDS; word < end; word++) {
    const uint mask = a.mask[word];
    pending |= ulong(extract_bits(load_bits(a.bits, a.shift + word * 32, rows_in_word(a, word)), mask)) << filled;
    filled += popcount(mask);
    if (filled < 32) continue;
    if (shared) {
      fetch_or(out, uint(pending));
    } else {
      store_word(out, uint(pending));
    }
    out++;
    shared = false;
    pending >>= 32;
    filled -= 32;
  }
  if (pending) fetch_or(out, uint(pending));
}

// A radix select's bins: the words from `low` on, 2^shift to a bin.

#include "rows/core/values.metal"

enum : uint { BINS = 4096 };

// BINS for a word outside them.
inline uint op_bin_of(ulong word, ulong low, ulong shift) {
  const ulong bin = (word - low) >> shift;
  return (word >= low) & (bin < BINS) ? uint(bin) : uint(BINS);
}

inline bool op_word_within(ulong word, ulong low, ulong high) { return word - low <= high - low; }

// A word that never falls as a key rises, from the key's class and first word.
inline ulong op_leading_word(Maybe<ulong> order_class, Maybe<ulong> word, ulong class_of_values) {
  return order_class.value == class_of_values ? word.value : class_of_values ? 0ul : ~0ul;
}

// Which part of a partition a row goes to: by its class, and then by its side of the range.
inline uint op_side_of(ulong order_class, ulong word, ulong low, ulong high) {
  return uint(order_class) * 4 + uint(word >= low) + uint(word > high);
}

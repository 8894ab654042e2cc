// A selection is a mask of whole 32-bit words with no bit set past the last row, and for each unit of 32 words the
// number of selected rows before it.

enum : uint {
  UNIT_WORDS = 32,
  UNIT_ROWS = UNIT_WORDS * 32,
};

// How many selected rows come before this one.
inline uint rank_of(device const uint* mask, device const uint* starts, uint row) {
  uint rank = starts[row / UNIT_ROWS] + popcount(mask[row / 32] & ((1u << row % 32) - 1));
  for (uint word = row / UNIT_ROWS * UNIT_WORDS; word < row / 32; word++) rank += popcount(mask[word]);
  return rank;
}

// What a compaction keeps of a selected row: its value, or without values its number.
template <typename T>
inline T kept_of(device const T* values, Index row) {
  return values[row];
}
inline uint kept_of(device const uint* values, Index row) { return values ? values[row] : uint(row); }

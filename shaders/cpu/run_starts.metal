// Where each word's run starts among words that ascend. A row writes the starts of all the words since the one
// before it.

struct Args {
  device const uint* words;
  // One for each word up to `last`.
  device uint* starts;
  uint last;
  uint rows;
};

// Per row, and once more for the words that no row reaches.
PER_ITEM run_starts(constant Args& a, Index row) {
  const ulong end = row < a.rows ? min(a.words[row], a.last) : a.last;
  for (ulong word = row > 0 ? a.words[row - 1] + 1ul : 0; word <= end; word++) a.starts[word] = uint(row);
}

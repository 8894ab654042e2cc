// Rows that are cut into consecutive parts, such as the chunks of a column or the items of lists.
// Part n starts at row starts[n], and starts[parts] is the number of rows.

// The part that holds a row, which is never an empty one. It is `from` or a later one.
template <typename Start>
inline uint part_of(device const Start* starts, uint parts, ulong row, uint from) {
  // Consecutive rows mostly lie in the same part, or in the next.
  if (ulong(starts[ulong(from) + 1]) > row) return from;
  uint low = from + 1;
  if (ulong(starts[ulong(low) + 1]) > row) return low;
  for (uint high = parts - 1; low < high;) {
    const uint middle = low + (high - low) / 2;
    if (ulong(starts[ulong(middle) + 1]) > row) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

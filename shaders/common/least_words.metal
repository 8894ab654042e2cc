// The least word in each of `items` sets of rows. The output is the row's word. Set n has the rows n, n + items, and so
// on, among those whose numbers are multiples of `stride`.

struct Args {
  device ulong* least;
  uint stride;
  // How many rows each set has.
  uint each;
};

PER_ITEM find_least(constant Args& a, Index set) {
  ulong least = ~0ul;
  for (uint n = 0; n < a.each; n++) least = min(least, row_at(a, (n * a.items + set) * a.stride).v0);
  a.least[set] = least;
}

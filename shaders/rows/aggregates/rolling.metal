// Trailing windows. A block has as many rows as a window, so each window is a tail of the block before and a head of
// its own. Nothing is ever subtracted, so a NaN, an infinity or a huge value leaves no trace.

#include "rows/aggregates/running.metal"

template <typename T>
struct RolledRow {
  // The fold's neutral value, unless it is valid.
  T value;
  bool valid;
  // Whether the row is the first of its group.
  bool restarts;
};

// Gives the windows of the `size` rows from `first` on, which `rolled_row(source, i)` reads. `open` says whether rows
// come before them. `totals` and `counts` start at `first`, and hold each row's tail before they hold its window.
template <typename Fold, typename T, typename Source, typename Totals, typename Counts>
inline void roll_block(Source source, Index first, uint size, uint window, bool open, Totals totals, Counts counts) {
  typename Fold::State state = Fold::identity();
  uint count = 0;
  for (uint j = open ? window : size; j-- > 0;) {
    if (j < size) {
      totals[j] = Fold::result(state);
      counts[j] = count;
    }
    if (!open || j == 0) continue;
    const RolledRow<T> row = rolled_row(source, first - (window - j));
    state = Fold::merge(Fold::of(row.value), state);
    count += uint(row.valid);
    open = !row.restarts;
  }

  state = Fold::identity();
  count = 0;
  open = true;
  for (uint j = 0; j < size; j++) {
    const RolledRow<T> row = rolled_row(source, first + j);
    if (row.restarts) {
      state = Fold::identity();
      count = 0;
      open = false;
    }
    state = Fold::merge(state, Fold::of(row.value));
    count += uint(row.valid);
    totals[j] = Fold::result(Fold::merge(Fold::of(or_neutral<Fold>(T(totals[j]), open)), state));
    counts[j] = count + (open ? counts[j] : 0);
  }
}

// Row functions that turn values into others from a list.

#include "rows/core/values.metal"

// The number of a row's breaks that lie below its value. Each group has `count` breaks, which ascend.
inline Maybe<int> op_bin_among_breaks(f64 x, device const f64* breaks, uint group, uint count, bool left_closed) {
  uint low = 0;
  for (uint high = count; low < high;) {
    const uint middle = (low + high) / 2;
    const f64 edge = breaks[ulong(group) * count + middle];
    const bool is_below = left_closed ? edge <= x : edge < x;
    low = is_below ? middle + 1 : low;
    high = is_below ? high : middle;
  }
  return maybe(int(low), x == x);
}

// The place of a value in a list. It is a fault for a value that is not null to have none.
template <typename T>
inline Maybe<int> op_required_place(Maybe<T> x, Maybe<int> place, thread uint& fault) {
  fault = uint(x.valid & !place.valid);
  return place;
}

// The row's number under its category's, so that the least or the greatest of these names a row of that category.
inline ulong op_category_and_row(int category, uint row) { return ulong(category) << 32 | row; }

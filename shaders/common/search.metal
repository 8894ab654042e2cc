// Binary search. The program's outputs are the sorted values and the needles, which are both null past their ends.

#include "rows/keys/order.metal"

struct Args {
  device ulong* places;
  uint length;
  // 1 to pass over the values that equal the needle.
  int past_equal;
};

inline ulong class_at(constant Args& a, Index i, ulong flip) {
  const Row row = row_at(a, i);
  return op_order_class(maybe(row.v0, row.k0), flip);
}

PER_ITEM search(constant Args& a, Index i) {
  const Row needle = row_at(a, i);
  // The two ends tell on which side the nulls and NaNs lie.
  const ulong flip = a.length > 0 && class_at(a, 0, 0) > class_at(a, a.length - 1, 0) ? 3 : 0;
  const ulong wanted = op_order_class(maybe(needle.v1, true), flip);
  uint low = 0;
  for (uint high = needle.k1 ? a.length : 0; low < high;) {
    const uint middle = low + (high - low) / 2;
    const Row row = row_at(a, middle);
    const ulong found = op_order_class(maybe(row.v0, row.k0), flip);
    const int order =
        found == flip && wanted == flip ? compare_values(row.v0, needle.v1) : compare_parts(found, wanted);
    if (order < a.past_equal) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  a.places[i] = low;
}

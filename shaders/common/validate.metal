// Finds the first row of foreign data that points out of bounds. `Slot` is the type of its offsets, indices or run
// ends.

#include "rows/core/values.metal"

struct Args {
  device const Slot* slots;
  device const Slot* sizes;
  device const int8_t* codes;
  // By type code, the length of its child, or 0 for an unknown code. Or the sizes of the views' data buffers.
  device const ulong* limits;
  device const uchar* validity;
  ulong shift;
  ulong limit;
  device atomic_uint* first_bad;
};

// Validity is read last, since a sound row never needs it.
inline void unless_null(constant Args& a, Index i, bool bad) {
  if (bad && bit_of(load_validity(a.validity, a.shift + i, 1), 0)) fetch_min(a.first_bad, uint(i));
}

// A negative number converts to a huge one.
inline ulong widened(Slot slot) { return ulong(long(slot)); }

PER_ITEM check_offsets(constant Args& a, Index i) {
  const ulong end = widened(a.slots[ulong(i) + 1]);
  if (widened(a.slots[i]) > end || end > a.limit) fetch_min(a.first_bad, uint(i));
}

PER_ITEM check_ranges(constant Args& a, Index i) {
  const ulong start = widened(a.slots[i]);
  unless_null(a, i, start > a.limit || widened(a.sizes[i]) > a.limit - start);
}

PER_ITEM check_indices(constant Args& a, Index i) { unless_null(a, i, widened(a.slots[i]) >= a.limit); }

PER_ITEM check_views(constant Args& a, Index i) {
  device const Slot* view = a.slots + ulong(i) * 4;
  if (widened(view[0]) <= 12) return;
  const bool lost = view[0] < 0 || view[3] < 0 || widened(view[2]) >= a.limit;
  unless_null(a, i, lost || widened(view[0]) + widened(view[3]) > a.limits[view[2]]);
}

// A sparse union has no slots.
PER_ITEM check_members(constant Args& a, Index i) {
  if ((a.slots ? widened(a.slots[i]) : 0) >= a.limits[uchar(a.codes[i])]) fetch_min(a.first_bad, uint(i));
}

PER_ITEM check_run_ends(constant Args& a, Index i) {
  unless_null(a, i, a.slots[i] <= (i > 0 ? a.slots[i - 1] : Slot(0)));
}

// Finds the first row of each of `slots` slots from `first_slot` on. The output is the row's slot.

struct Args {
  device atomic_uint* entries;
  uint first_slot;
  uint slots;
};

PER_ITEM enter_rows(constant Args& a, Index i) {
  const Row row = row_at(a, i);
  if (!row.keep || row.v0 - a.first_slot >= a.slots) return;
  if (i < peek_word(a.entries + row.v0)) fetch_min(a.entries + row.v0, i);
}

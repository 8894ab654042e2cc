// Enters each row in a hash table; see rows/keys/slots.metal. The output is the row's keys.

#include "rows/keys/slots.metal"

struct Args {
  device atomic_uint* entries;
  device atomic_uint* full;
  // Optional.
  device uint* slot_of_row;
  uint slots;
  uint row_mask;
  uint rows;
};

PER_ITEM enter_rows(constant Args& a, Index i) {
  if (a.full && peek_word(a.full)) return;
  const Row row = row_at(a, i);
  report_fault(a, row, i);
  const uint slot = row.keep ? enter_row(a, row.v0, hash_key(0, row.v0), i) : 0;
  if (a.slot_of_row) a.slot_of_row[i] = slot;
}

// Counts how often keys repeat among some scattered rows. The output is the row's keys, for which their hash stands.

#include "rows/keys/slots.metal"

struct Args {
  // For each sampled row, its hash with the lowest bit set, or 0 if it is dropped.
  device ulong* hashes;
  // For each slot, a hash and how often it was seen.
  device atomic_uint* seen;
  // How many keys were seen at least once, twice and three times; the rows kept; and the most that any key was seen.
  device atomic_uint* totals;
  uint slots;
  // One row is taken from each run of so many.
  uint spacing;
};

// Apart from the counting, whose atomics would make a CPU wait for each row in turn.
PER_ITEM sample_keys(constant Args& a, Index i) {
  const Row row = row_at(a, i * a.spacing + home_slot(mix_word(1, i), a.spacing));
  a.hashes[i] = row.keep ? hash_key(0, row.v0) | 1 : 0;
}

PER_ITEM count_sample(constant Args& a, Index i) {
  const ulong hash = a.hashes[i];
  if (hash == 0) return;
  const uint mark = uint(hash);
  uint before = 0;
  for (uint slot = home_slot(hash, a.slots);; slot = next_slot(slot, a.slots)) {
    const uint held = compare_swap(a.seen + 2 * slot, 0, mark);
    if (held != 0 && held != mark) continue;
    before = fetch_add(a.seen + 2 * slot + 1, 1);
    break;
  }
  // At fixed addresses, so that a GPU joins the atomics of a SIMD group.
  for (uint times = 0; times < 3; times++) {
    if (before == times) fetch_add(a.totals + times, 1);
  }
  fetch_add(a.totals + 3, 1);
  if (before >= load_word(a.totals + 4)) fetch_max(a.totals + 4, before + 1);
}

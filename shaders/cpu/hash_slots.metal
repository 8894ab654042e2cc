// Enters each row in a hash table that all threads share; see rows/keys/slots.metal. The output is the row's keys.
// A batch goes through short loops, each of which asks for the memory that the next one reads, so that cache misses
// overlap: the slots, then the rows that they name, then those rows' strings.

#include "rows/keys/slots.metal"

struct Args {
  device atomic_uint* entries;
  device atomic_uint* full;
  // Optional. That of a dropped row is left as it is.
  device uint* slot_of_row;
  uint slots;
  uint row_mask;
  uint rows;
};

// A worker's stack is small on macOS, so rows with many keys come in smaller batches.
enum : uint { BATCH = sizeof(Value0) <= 128 ? 256 : 32 };

struct Batch {
  // Of the kept rows.
  Value0 keys[BATCH];
  ulong hashes[BATCH];
  uint rows[BATCH];
  uint count;
  // Those that met an earlier row with a like hash, that row, and its keys.
  uint likely[BATCH];
  uint others[BATCH];
  Value0 other_keys[BATCH];
  uint likely_count;
  // Those that are left to enter.
  uint rest[BATCH];
  uint rest_count;
};

inline void hash_rows(constant Args& a, Index start, Index end, Batch& batch) {
  uint kept = 0;
  for (Index base = start; base < end; base += 32) {
    const uint count = min(end - base, Index(32));
    Tile tile = tile_at(a, base, count);
    uint faults = 0;
    for (uint j = 0; j < count; j++) {
      Row row = row_in(a, tile, base + j, j);
      const ulong hash = hash_key(0, row.v0);
      __builtin_prefetch(a.entries + home_slot(hash, a.slots));
      batch.keys[kept] = row.v0;
      batch.hashes[kept] = hash;
      batch.rows[kept] = base + j;
      kept += row.keep;
      faults |= row.fault;
    }
    if (faults) report_faults(a, base, count);
  }
  batch.count = kept;
}

inline void probe_rows(constant Args& a, Batch& batch) {
  uint likely = 0;
  uint rest = 0;
  for (uint k = 0; k < batch.count; k++) {
    const uint tag = uint(batch.hashes[k]) & ~a.row_mask;
    uint slot = home_slot(batch.hashes[k], a.slots);
    uint entry = load_word(a.entries + slot);
    for (uint probes = 0; ((entry ^ tag) > a.row_mask) & (entry != NO_ROW) && probes < 16; probes++) {
      entry = load_word(a.entries + (slot = next_slot(slot, a.slots)));
    }
    if (a.slot_of_row) a.slot_of_row[batch.rows[k]] = slot;
    // It is below the row only if the hash bits agree too.
    const bool earlier = (entry ^ tag) < batch.rows[k];
    batch.others[likely] = entry ^ tag;
    batch.likely[likely] = batch.rest[rest] = k;
    likely += earlier;
    rest += !earlier;
  }
  batch.likely_count = likely;
  batch.rest_count = rest;
}

inline void compare_rows(constant Args& a, Batch& batch) {
  const uint count = batch.likely_count;
  for (uint n = 0; n < count; n++) batch.other_keys[n] = row_at(a, batch.others[n]).v0;
  for (uint n = 0; n < count; n++) prefetch_key(batch.other_keys[n]);
  for (uint n = 0; n < count; n++) {
    if (!same_key(batch.keys[batch.likely[n]], batch.other_keys[n])) batch.rest[batch.rest_count++] = batch.likely[n];
  }
}

PER_TASK enter_rows(constant Args& a, Task task) {
  const Index tiles = (Index(a.rows) + 31) / 32;
  const Index end = min(share_end(task, tiles) * 32, Index(a.rows));
  Batch batch;
  for (Index start = share_start(task, tiles) * 32; start < end; start += BATCH) {
    if (a.full && load_word(a.full)) return;
    hash_rows(a, start, min(start + BATCH, end), batch);
    probe_rows(a, batch);
    compare_rows(a, batch);
    for (uint n = 0; n < batch.rest_count; n++) {
      const uint k = batch.rest[n];
      const uint slot = enter_row(a, batch.keys[k], batch.hashes[k], batch.rows[k]);
      if (a.slot_of_row) a.slot_of_row[batch.rows[k]] = slot;
    }
  }
}

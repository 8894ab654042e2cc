// The first and last passes of finding each row's first equal by partitions; see src/primitives/hash/first-equals.ts.
// The output is the row's keys. Each task takes one block of BLOCK_ROWS rows.

#include "rows/keys/keys.metal"

struct Args {
  // By block, its kept rows partition after partition: each one's hash, its place in the block, and its first equal.
  device ulong* hashes;
  device ushort* places;
  device const uint* found;
  // By block, where each partition starts and then where the last one ends.
  device ushort* starts;
  // By row, the first row with its keys, or NO_ROW if it is dropped.
  device uint* firsts;
  // Set if different keys have the same hash, which makes the result void.
  device atomic_uint* failed;
  // For each worker, room for a block's hashes.
  device ulong* scratch;
  uint partition_bits;
  // Whether keys with equal hashes may differ.
  uint compares;
  uint rows;
};

PER_TASK partition_rows(constant Args& a, Task task) {
  const Index start = Index(task.index) * BLOCK_ROWS;
  const uint rows = min(a.rows - start, Index(BLOCK_ROWS));
  const uint partitions = 1u << a.partition_bits;
  const uint shift = 64 - a.partition_bits;
  ulong* hashes = a.scratch + Index(task.worker) * BLOCK_ROWS;
  ushort places[BLOCK_ROWS];
  uint kept = 0;
  for (uint base = 0; base < rows; base += 32) {
    const uint count = min(rows - base, 32u);
    Tile tile = tile_at(a, start + base, count);
    // The rows are scattered over this memory next, where the processor would not fetch ahead.
    for (uint j = 0; j < 32; j += 8) __builtin_prefetch(a.hashes + start + base + j, 1);
    __builtin_prefetch(a.places + start + base, 1);
    uint faults = 0;
    for (uint j = 0; j < count; j++) {
      Row row = row_in(a, tile, start + base + j, j);
      hashes[kept] = hash_key(0, row.v0);
      places[kept] = base + j;
      kept += row.keep;
      faults |= row.fault;
    }
    if (faults) report_faults(a, start + base, count);
  }

  uint next[MOST_PARTITIONS];
  for (uint p = 0; p < partitions; p++) next[p] = 0;
  for (uint k = 0; k < kept; k++) next[hashes[k] >> shift]++;
  ushort* starts = a.starts + Index(task.index) * (partitions + 1);
  starts[0] = 0;
  for (uint p = 0; p < partitions; p++) {
    starts[p + 1] = starts[p] + next[p];
    next[p] = starts[p];
  }
  for (uint k = 0; k < kept; k++) {
    const Index to = start + next[hashes[k] >> shift]++;
    a.hashes[to] = hashes[k];
    a.places[to] = places[k];
  }
}

// A worker's stack is small on macOS, so rows with many keys come in smaller batches.
enum : uint { BATCH = sizeof(Value0) <= 128 ? 128 : 32 };

// Whether each of so many rows has the keys of its first equal. The loop that loads those does little else, so that
// its cache misses overlap.
inline bool have_same_keys(constant Args& a, Index start, uint rows) {
  uint later[BATCH];
  uint count = 0;
  for (Index row = start; row < start + rows; row++) {
    later[count] = row;
    count += a.firsts[row] < row;
  }
  Value0 others[BATCH];
  for (uint n = 0; n < count; n++) others[n] = row_at(a, a.firsts[later[n]]).v0;
  for (uint n = 0; n < count; n++) prefetch_key(others[n]);
  bool same = true;
  for (uint n = 0; n < count; n++) same &= same_key(row_at(a, later[n]).v0, others[n]);
  return same;
}

PER_TASK restore_rows(constant Args& a, Task task) {
  const Index start = Index(task.index) * BLOCK_ROWS;
  const uint rows = min(a.rows - start, Index(BLOCK_ROWS));
  const uint kept = a.starts[(task.index + 1ul) * ((1u << a.partition_bits) + 1) - 1];
  // Writing in order first also brings the lines into the cache.
  for (uint k = 0; k < rows; k++) a.firsts[start + k] = NO_ROW;
  for (uint k = 0; k < kept; k++) a.firsts[start + a.places[start + k]] = a.found[start + k];
  for (uint base = 0; a.compares && base < rows; base += BATCH) {
    if (!have_same_keys(a, start + base, min(rows - base, uint(BATCH)))) store_word(a.failed, 1);
  }
}

// The middle pass of finding each row's first equal by partitions; see cpu/partition_rows.metal. A task takes one
// partition from every block in turn, so it meets the rows in their order, and its hash table stays in the cache.

struct Table {
  // Numbers of hashes, from 1. An empty slot has 0.
  ushort slots[1 << 16];
  ulong hashes[MOST_HASHES];
  uint first_rows[MOST_HASHES];
};

struct Args {
  device const ulong* hashes;
  device const ushort* places;
  device const ushort* starts;
  device uint* found;
  // Set if a partition has too many hashes, which makes the result void.
  device atomic_uint* failed;
  // A Table for each worker.
  device ulong* tables;
  uint blocks;
};

enum : uint { BLOCKS_AHEAD = 2 };

PER_TASK find_first_equals(constant Args& a, Task task) {
  Table& table = reinterpret_cast<Table*>(a.tables)[task.worker];
  __builtin_memset(table.slots, 0, sizeof table.slots);
  const auto place_in = [&](Index block, uint partition) {
    return block * BLOCK_ROWS + a.starts[block * (task.count + 1) + partition];
  };
  uint count = 1;
  for (Index block = 0; block < a.blocks; block++) {
    const Index ahead = block + BLOCKS_AHEAD;
    if (ahead < a.blocks) {
      for (Index k = place_in(ahead, task.index), end = place_in(ahead, task.index + 1); k < end + 8; k += 8) {
        __builtin_prefetch(a.hashes + k);
        __builtin_prefetch(a.places + k);
        __builtin_prefetch(a.found + k, 1);
      }
    }
    const Index first = place_in(block, task.index);
    const Index end = place_in(block, task.index + 1);
    if (count + (end - first) > MOST_HASHES) return store_word(a.failed, 1);
    for (Index k = first; k < end; k++) {
      // An empty slot seems to match, and a new entry is written whether or not it is needed. So only a collision
      // takes a branch.
      const ulong hash = table.hashes[0] = table.hashes[count] = a.hashes[k];
      table.first_rows[count] = block * BLOCK_ROWS + a.places[k];
      ushort slot = hash >> 16;
      while (table.hashes[table.slots[slot]] != hash) slot++;
      const uint is_new = table.slots[slot] == 0;
      const uint number = table.slots[slot] | (count & -is_new);
      table.slots[slot] = number;
      a.found[k] = table.first_rows[number];
      count += is_new;
    }
  }
}

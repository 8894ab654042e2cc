// The answers that a GPU must give in gpu/self_check.metal, worked out without its means.

#include "common/self_check.metal"

struct Args {
  device const ulong* seeds;
  device const Piece* pieces;
  device const uchar* absent;
  device ulong* out;
  device atomic_uint* totals;
};

PER_ITEM check_items(constant Args& a, Index i) {
  check_arithmetic(a.out + i * WORDS, a.seeds[i], scramble(a.seeds[i]));
  a.out[i * WORDS + 5] = a.pieces[i % 2].data[i % a.pieces[i % 2].size];
}

PER_TASK check_groups(constant Args& a, Task task) {
  device const ulong* seeds = a.seeds + task.index * GROUP_SIZE;
  device ulong* out = a.out + task.index * GROUP_SIZE * WORDS;
  uint sum = 0;
  for (uint local = 0; local < GROUP_SIZE; local++) sum += uint(seeds[local]);
  for (uint local = 0; local < GROUP_SIZE; local++) {
    uint odd = 0;
    for (uint lane = 0; lane < LANES; lane++) odd |= uint(seeds[local / LANES * LANES + lane] & 1) << lane;
    ulong through = 0;
    for (uint below = local / LANES * LANES; below <= local; below++) through += seeds[below];
    out[local * WORDS + 6] = (ulong(odd) << 32 | uint(seeds[local ^ 5] + seeds[local ^ 2] + through)) ^ through;
    out[local * WORDS + 7] = out[(GROUP_SIZE - 1 - local) * WORDS] + sum;
    fetch_max(a.totals, uint(seeds[local]));
    fetch_add(a.totals + 1, uint(seeds[local]));
  }
}

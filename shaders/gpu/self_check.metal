// A GPU's part of the self-check, whose answers cpu/self_check.metal has.

#include "common/self_check.metal"
#include "gpu/lanes.metal"

struct Args {
  device const ulong* seeds;
  device const Piece* pieces;
  device const uchar* absent;
  device ulong* out;
  device atomic_uint* totals;
};

struct Shared {
  ulong mirrored[GROUP_SIZE];
  atomic_uint sum;
  uint total;
};

PER_ITEM check_items(constant Args& a, Index i) {
  check_arithmetic(a.out + i * WORDS, a.seeds[i], scramble(a.seeds[i]));
  a.out[i * WORDS + 5] = a.absent ? 256 : a.pieces[i % 2].data[i % a.pieces[i % 2].size];
}

// It reads what the kernel before it wrote.
PER_THREAD check_groups(constant Args& a, Thread t, threadgroup Shared& shared) {
  const uint row = t.group * GROUP_SIZE + t.local;
  const uint seed = uint(a.seeds[row]);
  device ulong* out = a.out + row * WORDS;
  const uint odd = lanes_where(seed & 1);
  const uint shuffled = from_lane(seed, t.lane ^ 5) + from_lane(seed, PartnerLane{2, t.lane});
  out[6] = (ulong(odd) << 32 | (shuffled + sum_through_lane(seed, t.lane))) ^ sum_through_lane(a.seeds[row], t.lane);

  if (t.local == 0) store_word(&shared.sum, 0);
  shared.mirrored[t.local] = out[0];
  group_barrier();
  fetch_add(&shared.sum, seed);
  group_barrier();
  if (t.local == 0) shared.total = load_word(&shared.sum);
  group_barrier();
  out[7] = shared.mirrored[GROUP_SIZE - 1 - t.local] + shared.total;

  fetch_max(a.totals, seed);
  if (t.local != 0) return;
  uint held = 0;
  for (uint seen; (seen = compare_swap(a.totals + 1, held, held + shared.total)) != held;) held = seen;
}

// Concatenates the bitmaps of chunks. A chunk without one gives ones.

#include "rows/core/parts.metal"
#include "rows/core/values.metal"

struct Args {
  device const Piece* bitmaps;
  device const long* shifts;
  device const long* starts;
  device uint* concatenated;
  uint parts;
  uint block;
};

// Per `block` words of the result.
PER_ITEM concatenate_bits(constant Args& a, Index item) {
  const ulong end = min((ulong(item) + 1) * a.block * 32, ulong(a.starts[a.parts]));
  uint part = 0;
  uint word = 0;
  for (ulong row = ulong(item) * a.block * 32; row < end;) {
    part = part_of(a.starts, a.parts, row, part);
    const uint count = uint(min(ulong(32 - row % 32), ulong(a.starts[part + 1]) - row));
    const ulong position = ulong(a.shifts[part] - a.starts[part]) + row;
    word |= (load_validity(a.bitmaps[part].data, position, count) & low_bits(count)) << row % 32;
    row += count;
    if (row % 32 != 0 && row != end) continue;
    a.concatenated[(row - 1) / 32] = word;
    word = 0;
  }
}

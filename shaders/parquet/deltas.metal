// Reads integers in the delta encoding, one at a time. After a header with the first number come blocks. Each has its
// least delta, the bit width of each of its miniblocks, and the miniblocks, which pack how far each delta is above
// that.

#include "parquet/page.metal"

struct Deltas {
  // It stands after the current miniblock.
  Section in;
  ulong block_miniblocks;
  ulong miniblock_size;
  // Deltas that are in later miniblocks.
  ulong unread;
  ulong least;
  device const uchar* widths;
  ulong miniblocks_left;

  device const uchar* packed;
  uint width;
  ulong bit;
  ulong left;
  ulong number;
};

inline bool read_zigzag(thread Section& in, thread ulong& value) {
  if (!read_varint(in, 10, value)) return false;
  value = value >> 1 ^ (0 - (value & 1));
  return true;
}

// There must be at least `count` numbers, which is not 0.
inline bool open_deltas(Section in, uint count, thread Deltas& d) {
  ulong block_size;
  ulong total;
  d.in = in;
  if (!read_varint(d.in, 5, block_size) || !read_varint(d.in, 5, d.block_miniblocks)) return false;
  if (!read_varint(d.in, 5, total) || !read_zigzag(d.in, d.number)) return false;
  if (total < count || d.block_miniblocks == 0) return false;
  d.miniblock_size = block_size / d.block_miniblocks;
  d.unread = total - 1;
  // The first number is given as if it were a miniblock with one delta of zero.
  d.least = d.miniblocks_left = d.bit = 0;
  d.widths = d.packed = in.at;
  d.width = 0;
  d.left = 1;
  return d.miniblock_size > 0 && d.miniblock_size % 8 == 0;
}

inline bool next_miniblock(thread Deltas& d) {
  if (d.miniblocks_left == 0) {
    if (!read_zigzag(d.in, d.least)) return false;
    d.widths = d.in.at;
    d.miniblocks_left = d.block_miniblocks;
    if (!skip_bytes(d.in, d.block_miniblocks)) return false;
  }
  d.width = d.widths[d.block_miniblocks - d.miniblocks_left--];
  d.packed = d.in.at;
  d.bit = 0;
  d.left = min(d.miniblock_size, d.unread);
  d.unread -= d.left;
  if (d.width > 64 || (d.left * d.width + 7) / 8 > d.in.size) return false;
  // The last miniblock is padded to its full size, except by some writers at the end of a page.
  return skip_bytes(d.in, min(d.miniblock_size / 8 * d.width, d.in.size));
}

// Moves `d.number` on. Sums wrap, and a 32-bit column takes the low half.
inline bool next_number(thread Deltas& d) {
  if (d.left == 0 && !next_miniblock(d)) return false;
  device const uchar* at = d.packed + d.bit / 8;
  const uint shift = uint(d.bit % 8);
  ulong bits = load_eight(at) >> shift;
  if (shift + d.width > 64) bits |= ulong(at[8]) << (64 - shift);
  d.number += d.least + (d.width == 64 ? bits : bits & ((1ul << d.width) - 1));
  d.bit += d.width;
  d.left--;
  return true;
}

// Opens the numbers at the start of `in`, and moves `in` past them.
inline bool take_deltas(thread Section& in, uint count, thread Deltas& d) {
  if (!open_deltas(in, count, d)) return false;
  Deltas ahead = d;
  while (ahead.unread > 0) {
    if (!next_miniblock(ahead)) return false;
  }
  in = ahead.in;
  return true;
}

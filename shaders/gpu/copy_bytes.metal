// Writes strings at their offsets. The program's output is the string. A thread takes a row, unless that is a whole
// piece long. Such rows are left to SIMD groups that each take a piece of the result.

#include "rows/core/parts.metal"
#include "rows/core/sink.metal"

struct Args {
  device const Offset* offsets;
  device uchar* data;
  // Set once some row has been left.
  device atomic_uint* any_long;
  uint rows;
};

PER_ITEM copy_bytes(constant Args& a, Index i) {
  const uint size = uint(a.offsets[ulong(i) + 1] - a.offsets[i]);
  if (size >= PIECE_BYTES) {
    store_word(a.any_long, 1);
  } else if (size > 0) {
    Writer out = {a.data + a.offsets[i]};
    put(out, Bytes{row_at(a, i).v0.data, size});
  }
}

inline void copy_within(constant Args& a, uint row, ulong first, ulong end, uint lane) {
  const ulong start = ulong(a.offsets[row]);
  const ulong stop = ulong(a.offsets[ulong(row) + 1]);
  if (stop - start < PIECE_BYTES) return;
  device const uchar* from = row_at(a, row).v0.data;
  for (ulong at = max(first, start) + lane; at < min(end, stop); at += LANES) a.data[at] = from[at - start];
}

// A long row that reaches into a piece holds its first byte or its last.
PER_THREAD copy_pieces(constant Args& a, Thread t) {
  if (!load_word(a.any_long)) return;
  const ulong bytes = ulong(a.offsets[a.rows]);
  for (ulong piece = t.group * SIMDS + t.simd; piece * PIECE_BYTES < bytes; piece += t.groups * SIMDS) {
    const ulong first = piece * PIECE_BYTES;
    const ulong end = min(first + PIECE_BYTES, bytes);
    const uint low = part_of(a.offsets, a.rows, first, 0);
    const uint high = part_of(a.offsets, a.rows, end - 1, low);
    copy_within(a, low, first, end, t.lane);
    if (high != low) copy_within(a, high, first, end, t.lane);
  }
}

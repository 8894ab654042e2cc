// Copies pieces end to end. Each task takes an even share of the bytes, however the pieces divide them.

#include "rows/core/parts.metal"

struct Args {
  device const Piece* pieces;
  device const long* starts;
  device uchar* concatenated;
  uint parts;
};

PER_TASK concatenate(constant Args& a, Task task) {
  const ulong size = a.starts[a.parts];
  uint part = 0;
  for (ulong at = share_start(task, size), end = share_end(task, size); at < end;) {
    part = part_of(a.starts, a.parts, at, part);
    const ulong count = min(end, ulong(a.starts[part + 1])) - at;
    __builtin_memcpy(a.concatenated + at, a.pieces[part].data + (at - a.starts[part]), count);
    at += count;
  }
}

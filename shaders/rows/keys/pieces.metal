// Long strings as keys; see src/primitives/hash/long-keys.ts.

#include "rows/core/parts.metal"
#include "rows/core/values.metal"

inline ulong op_key_size(Maybe<Bytes> key) { return key.valid ? key.value.size : 0; }

inline uint op_piece_count(ulong size, uint longest, uint piece_size) {
  return size > longest ? uint((size + piece_size - 1) / piece_size) : 0;
}

inline uint op_row_of_piece(device const uint* starts, uint rows, uint piece) {
  return part_of(starts, rows, piece, 0);
}

inline Bytes op_piece(Bytes key, device const uint* starts, uint row, uint piece, uint piece_size) {
  const uint start = (piece - starts[row]) * piece_size;
  return Bytes{key.data + start, min(key.size - start, piece_size)};
}

inline bool op_has_pieces(device const uint* starts, uint row) { return starts[ulong(row) + 1] > starts[row]; }

inline Bytes op_shortened(Bytes key, device const uint* starts, uint row, device const uint* ids) {
  const uint count = starts[ulong(row) + 1] - starts[row];
  return count ? Bytes{reinterpret_cast<device const uchar*>(ids + starts[row]), count * 4} : key;
}

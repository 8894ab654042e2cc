// The encoding of levels, dictionary indices and some booleans: runs that either repeat one number or pack several.

#include "parquet/page.metal"

struct NumberRun {
  uint count;
  bool is_packed;
  uint repeated;
  device const uchar* packed;
};

// The numbers have `width` bits, at most 32. The run is cut to the `left` that are still wanted, since writers pad the
// last one and some leave out the padding's bytes.
inline bool next_run(thread Section& in, uint width, uint left, thread NumberRun& run) {
  ulong header;
  if (!read_varint(in, 5, header)) return false;
  run.is_packed = (header & 1) != 0;
  run.count = uint(min(ulong(left), (header >> 1) * (run.is_packed ? 8 : 1)));
  run.packed = in.at;
  const ulong size = ((run.is_packed ? ulong(run.count) : 1ul) * width + 7) / 8;
  if (!skip_bytes(in, size)) return false;
  run.repeated = run.is_packed ? 0 : uint(load_four(run.packed) & ((1ul << 8 * size) - 1));
  return true;
}

inline uint packed_number(device const uchar* packed, uint width, ulong i) {
  const ulong bit = i * width;
  return uint(load_eight(packed + bit / 8) >> bit % 8 & ((1ul << width) - 1));
}

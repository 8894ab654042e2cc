// Comparing strings and binaries.

#include "rows/core/values.metal"

// Up to eight bytes, in a word.
inline ulong load_some(device const uchar* at, uint count) {
#ifdef HAS_BYTE_VECTORS
  return load_first<TwoWords>(at, count)[0];
#elif defined(LOADS_WHOLE_WORDS)
  return count ? load_from_words<ulong>(at, count) & ~0ul >> (64 - 8 * count) : 0;
#else
  if (count == 8) return load_eight(at);
  if (count >= 4) return load_four(at) | ulong(load_four(at + count - 4)) << (count - 4) * 8;
  if (count == 0) return 0;
  return at[0] | uint(at[count / 2]) << count / 2 * 8 | uint(at[count - 1]) << (count - 1) * 8;
#endif
}

// The last size % 8 bytes.
inline ulong load_tail(Bytes bytes) { return load_some(bytes.data + bytes.size / 8 * 8, bytes.size % 8); }

inline bool same_bytes(Bytes x, Bytes y) {
  if (x.size != y.size) return false;
  for (uint word = 0; word < x.size / 8; word++) {
    if (load_eight(x.data + word * 8) != load_eight(y.data + word * 8)) return false;
  }
  return load_tail(x) == load_tail(y);
}

// Negative, zero or positive, by the order of unsigned bytes.
inline int compare_bytes(Bytes x, Bytes y) {
  const uint common = min(x.size, y.size);
#ifdef HAS_BYTE_VECTORS
  for (ulong i = 0; i < common; i += 32) {
    const uint count = min(uint(common - i), 32u);
    const uint differing =
        ~equal_bytes(load_first<ByteVector>(x.data + i, count), load_first<ByteVector>(y.data + i, count));
    if (differing) return int(x.data[i + ctz(differing)]) - int(y.data[i + ctz(differing)]);
  }
#else
  uint i = 0;
  while (common - i >= 8 && load_eight(x.data + i) == load_eight(y.data + i)) i += 8;
  for (; i < common; i++) {
    if (x.data[i] != y.data[i]) return int(x.data[i]) - int(y.data[i]);
  }
#endif
  return int(x.size > y.size) - int(x.size < y.size);
}

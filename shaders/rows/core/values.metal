// The values that row functions take and return, and how they are read from columns.

// A value that may be null. A null's `value` is arbitrary.
template <typename T>
struct Maybe {
  T value;
  bool valid;
};

template <typename T>
inline Maybe<T> maybe(T value, bool valid) {
  return Maybe<T>{value, valid};
}

// A call in a loop stops it from vectorising. So the CPU first runs a tile with slow paths shut, and runs it again
// with them open only if some row needed one.
struct Detour {
  uint open;
  uint needed;
};

inline bool takes(thread Detour& detour, bool needed) {
  detour.needed |= uint(needed);
  return needed & (detour.open != 0);
}

// A 128- or 256-bit value, low word first.
template <uint N>
struct Wide {
  ulong word[N];
};

// A string or binary of any layout.
struct Bytes {
  device const uchar* data;
  uint size;
};

// A list: some rows of its child array.
struct Range {
  ulong start;
  ulong size;
};

#ifdef LOADS_WHOLE_WORDS
// From one byte to a word of them, by way of the one or two aligned words that hold them. The rest of the result is
// arbitrary. Those words may pass a buffer's end, but never its page's.
template <typename Word>
inline Word load_from_words(device const uchar* at, uint count) {
  const uint skipped = uint(reinterpret_cast<ulong>(at)) % sizeof(Word);
  device const Word* words = reinterpret_cast<device const Word*>(at - skipped);
  const Word high = skipped + count > sizeof(Word) ? words[1] : 0;
  return words[0] >> 8 * skipped | high << 1 << (8 * (uint(sizeof(Word)) - skipped) - 1);
}

inline uint load_four(device const uchar* at) { return load_from_words<uint>(at, 4); }
inline ulong load_eight(device const uchar* at) { return load_from_words<ulong>(at, 8); }
#else
// These read byte by byte, so they need no alignment and never pass a buffer's end. CPU compilers merge the loads.
inline uint load_four(device const uchar* at) {
  return uint(at[0]) | uint(at[1]) << 8 | uint(at[2]) << 16 | uint(at[3]) << 24;
}

inline ulong load_eight(device const uchar* at) { return ulong(load_four(at)) | ulong(load_four(at + 4)) << 32; }
#endif

// A word with its low `count` bits set, for 1 to 32.
inline uint low_bits(uint count) { return ~0u >> (32 - count); }

// `count` bits of a bitmap, 1 to 32 of them, from bit `position` on.
inline uint load_bits(device const uchar* bitmap, ulong position, uint count) {
  device const uchar* at = bitmap + (position >> 3);
  const uint shift = uint(position) & 7;
  if (count == 1) return at[0] >> shift & 1;
  if (count == 32) return shift ? load_four(at) >> shift | uint(at[4]) << (32 - shift) : load_four(at);
  ulong bits = 0;
  for (uint byte = 0; byte * 8 < shift + count; byte++) bits |= ulong(at[byte]) << (byte * 8);
  return uint(bits >> shift) & low_bits(count);
}

// Without a bitmap, every row is valid.
inline uint load_validity(device const uchar* bitmap, ulong position, uint count) {
  return bitmap ? load_bits(bitmap, position, count) : ~0u;
}

// g++ 12 cannot vectorise the usual shift right and mask.
inline bool bit_of(uint word, uint position) { return int(word << (31 - position)) < 0; }

template <typename Offset>
inline Bytes bytes_at(device const Offset* offsets, device const uchar* data, ulong row) {
  return Bytes{data + offsets[row], uint(offsets[row + 1] - offsets[row])};
}

// A view holds its size, and then either up to 12 bytes, or a prefix, a buffer's number and an offset into it.
// What lies under a null is not a view.
inline Bytes view_at(device const uint* views, device const Piece* buffers, ulong row, bool valid) {
  device const uint* view = views + row * 4;
  const uint size = valid ? view[0] : 0;
  if (size <= 12) return Bytes{reinterpret_cast<device const uchar*>(view + 1), size};
  return Bytes{buffers[view[2]].data + view[3], size};
}

template <typename Offset>
inline Range list_at(device const Offset* offsets, ulong row) {
  return Range{ulong(offsets[row]), ulong(offsets[row + 1] - offsets[row])};
}

template <typename Offset>
inline Range list_view_at(device const Offset* offsets, device const Offset* sizes, ulong row, bool valid) {
  return valid ? Range{ulong(offsets[row]), ulong(sizes[row])} : Range{0, 0};
}

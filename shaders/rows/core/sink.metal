// Where a row function puts a string or binary result. It is called twice for each row: first with a Measurer, and
// once the offsets are known with a Writer.

#include "rows/core/bytes.metal"

struct Measurer {
  ulong size;
};

struct Writer {
  device uchar* at;
};

inline void put(thread Measurer& out, uchar) { out.size++; }
inline void put(thread Measurer& out, Bytes bytes) { out.size += bytes.size; }

inline void put(thread Writer& out, uchar byte) { *out.at++ = byte; }

// The low `count` bytes of a word, up to eight.
inline void put_word(thread Measurer& out, ulong, uint count) { out.size += count; }

// CPU compilers merge these stores into one.
inline void store_four(device uchar* at, uint word) {
  for (uint byte = 0; byte < 4; byte++) at[byte] = uchar(word >> byte * 8);
}

// Stores that overlap take fewer branches than a loop does.
inline void put_word(thread Writer& out, ulong word, uint count) {
#ifdef HAS_BYTE_MASKS
  store_first(out.at, TwoWords{word, 0}, count);
#else
  if (count >= 4) {
    store_four(out.at, uint(word));
    store_four(out.at + count - 4, uint(word >> (count - 4) * 8));
  } else if (count > 0) {
    out.at[0] = uchar(word);
    out.at[count / 2] = uchar(word >> count / 2 * 8);
    out.at[count - 1] = uchar(word >> (count - 1) * 8);
  }
#endif
  out.at += count;
}

inline void put(thread Writer& out, Bytes bytes) {
#ifdef HAS_BYTE_MASKS
  uint done = 0;
  for (; bytes.size - done > 32; done += 32) *(ByteVector*)(out.at + done) = *(const ByteVector*)(bytes.data + done);
  store_first(out.at + done, load_first<ByteVector>(bytes.data + done, bytes.size - done), bytes.size - done);
  out.at += bytes.size;
#else
  for (uint word = 0; word < bytes.size / 8; word++) put_word(out, load_eight(bytes.data + word * 8), 8);
  put_word(out, load_tail(bytes), bytes.size % 8);
#endif
}

inline ulong written(Measurer out) { return out.size; }
inline ulong written(Writer) { return 0; }

inline Measurer op_measurer() { return Measurer{0}; }

template <typename Offset>
inline Writer op_writer(device uchar* data, Offset offset) {
  return Writer{data + offset};
}

inline Writer op_fixed_writer(device uchar* data, uint row, uint width) { return Writer{data + ulong(row) * width}; }

template <typename Sink>
inline void op_copy(Bytes bytes, thread Sink& out) {
  put(out, bytes);
}

// The view of bytes that lie at `offset` in a column's first data buffer.
inline Wide<2> op_view_of(Bytes bytes, int offset) {
  Wide<2> view = {{bytes.size, 0}};
  const uint held = bytes.size <= 12 ? bytes.size : 4;
  for (uint i = 0; i < held; i++) view.word[(i + 4) / 8] |= ulong(bytes.data[i]) << (i + 4) % 8 * 8;
  if (bytes.size > 12) view.word[1] = ulong(offset) << 32;
  return view;
}

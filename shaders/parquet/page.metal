// A decompressed Parquet page, and what the kernels that decode one share.
//
// A page is read from front to back, since where one run or string starts depends on the one before it. So each page
// goes to a team of items. All of them follow the page's structure, and each decodes every TEAM-th value. On the CPU a
// team is one item.
//
// The bytes may hold anything. Every length in them is checked against its section, and the buffer that holds the pages
// has 16 spare bytes at its end, so that a whole word or two can be loaded from anywhere in a section.

#include "rows/core/values.metal"

// The host fills this in: see KernelPage in native/parquet/parquet.cc.
struct Page {
  // Where the page's three sections start in the buffer.
  ulong repetitions;
  ulong definitions;
  ulong values;
  ulong values_size;
  uint repetitions_size;
  uint definitions_size;
  uint encoding;
  // It has a pair of levels for each entry, and a value for `count` of them.
  uint entries;
  uint count;
  // How many of each the column's earlier pages have.
  uint first_entry;
  uint first_value;
  // Its row group's dictionary, among those of all row groups laid end to end.
  uint dictionary_start;
  uint dictionary_size;
  // Where that dictionary's own page lies in the buffer.
  uint stored_dictionary;
  uint stored_dictionary_size;
  uint unused;
};

// Numbered as in the file format.
enum : uint {
  PAGE_PLAIN = 0,
  PAGE_RLE = 3,
  PAGE_DELTA = 5,
  PAGE_DELTA_LENGTHS = 6,
  PAGE_DELTA_STRINGS = 7,
  PAGE_DICTIONARY = 8,
  PAGE_SPLIT = 9,
  // Plain values that parquet/rewrite.metal has put in a second buffer.
  PAGE_REWRITTEN = 31,
};

// What a kernel found wrong. FAULTS in src/io/parquet/decode/kernels.ts has the messages.
enum : uint {
  PAGE_SOUND,
  PAGE_CUT_SHORT,
  PAGE_BAD_INDEX,
  PAGE_BAD_DELTAS,
  PAGE_BAD_LENGTH,
  PAGE_BAD_LIST,
  PAGE_BAD_SNAPPY,
  PAGE_DISTANT_DATE
};

inline void report_page(device atomic_uint* fault, uint found) {
  if (found != PAGE_SOUND) fetch_max(fault, found);
}

// What is left to read of a section.
struct Section {
  device const uchar* at;
  ulong size;
};

inline bool skip_bytes(thread Section& in, ulong count) {
  if (count > in.size) return false;
  in.at += count;
  in.size -= count;
  return true;
}

// Seven bits in each of at most `most_bytes` bytes, low bits first.
inline bool read_varint(thread Section& in, uint most_bytes, thread ulong& value) {
  value = 0;
  for (uint i = 0; i < most_bytes; i++) {
    if (in.size == 0) return false;
    const uint byte = in.at[0];
    skip_bytes(in, 1);
    value |= ulong(byte & 0x7f) << 7 * i;
    if (byte < 0x80) break;
  }
  return true;
}

// A plain byte array: its size in four bytes, and then the bytes.
inline bool read_byte_array(thread Section& in, thread Bytes& bytes) {
  if (in.size < 4) return false;
  bytes = Bytes{in.at + 4, load_four(in.at)};
  return skip_bytes(in, 4ul + bytes.size);
}

// `base` is the start of the buffer of that number. Only words of 64 bits hold a view.
template <typename ViewWord>
inline void put_view(device ViewWord* to, ulong place, Bytes bytes, uint buffer, device const uchar* base) {
  const ulong head = load_four(bytes.data) & ((1ul << 8 * min(bytes.size, 4u)) - 1);
  const uint rest = min(max(bytes.size, 4u), 12u) - 4;
  const ulong tail = load_eight(bytes.data + 4) & ((1ul << 4 * rest << 4 * rest) - 1);
  to[place * 2] = ViewWord(head << 32 | bytes.size);
  to[place * 2 + 1] = ViewWord(bytes.size <= 12 ? tail : ulong(bytes.data - base) << 32 | buffer);
}

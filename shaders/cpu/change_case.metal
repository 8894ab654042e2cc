// Upper or lower case where every character keeps its size, so that the offsets stay and the rows can be taken end to
// end. Anything else sets `differs`, which voids the pass. An item is `block` rows.

#include "rows/text/unicode.metal"

struct Args {
  device const Offset* offsets;
  device const uchar* data;
  device const int* table;
  // From the first row's start on.
  device uchar* changed;
  device atomic_uint* differs;
  uint upper;
  uint block;
  uint rows;
};

// Changes the ASCII letters of some bytes from `at` on. Returns how many it took, and a bit for each that is not ASCII.
inline uint change_ascii(Bytes s, uint at, device uchar* changed, uint first_letter, thread uint& others) {
#ifdef HAS_BYTE_VECTORS
  if (s.size - at >= 32) {
    const ByteVector bytes = *(const ByteVector*)(s.data + at);
    *(ByteVector*)(changed + at) = bytes ^ (ByteVector(bytes - uchar(first_letter) < 26) & 32);
    others = equal_bytes(bytes & 0x80, ByteVector{} + 0x80);
    return 32;
  }
#endif
  const uint count = min(s.size - at, 8u);
  const ulong word = text::word_at(s, at);
  Writer out = {changed + at};
  put_word(out, text::flip_case(word, first_letter), count);
  others = uint((word >> 7 & ulong(text::EACH_BYTE)) * 0x0102040810204080ul >> 56);
  return count;
}

PER_ITEM change_case(constant Args& a, Index item) {
  const Index first = item * a.block;
  const Index last = first + min(uint(a.rows - first), a.block);
  const ulong size = ulong(a.offsets[last] - a.offsets[first]);
  const Bytes s = {a.data + a.offsets[first], uint(size)};
  device uchar* changed = a.changed + (a.offsets[first] - a.offsets[0]);
  bool differs = size != s.size;
  for (uint at = 0; at < s.size && !differs;) {
    const uint start = at;
    uint others = 0;
    const uint end = start + change_ascii(s, start, changed, a.upper ? 'a' : 'A', others);
    while (UTF8 && others && !differs) {
      const uint lead = at = start + ctz(others);
      const uint point = text::read_next<true>(s, at);
      const uint other = point + uint(text::kind_of<true>(a.table, point)[a.upper ? 1 : 2]);
      Measurer measured = {0};
      text::put_character<true>(measured, other);
      differs = point == text::INVALID || measured.size != at - lead;
      Writer out = {changed + lead};
      if (!differs) text::put_character<true>(out, other);
      others &= uint(~0ul << (at - start));
    }
    at = max(at, end);
  }
  // The text is valid as a whole, so each row is unless one starts within a character.
  for (Index row = first + 1; UTF8 && row < last; row++) {
    if (a.offsets[row] < a.offsets[last]) differs |= text::continues(a.data[a.offsets[row]]);
  }
  if (differs) store_word(a.differs, 1);
}

// Upper or lower case where every character keeps its size, so that the offsets stay and the rows can be taken end to
// end. Anything else sets `differs`, which voids the pass. A thread writes one aligned word, whatever rows it is of.

#include "rows/text/unicode.metal"

struct Args {
  device const Offset* offsets;
  // Both from the first row's start on, for `size` bytes.
  device const uchar* data;
  device ulong* changed;
  device const int* table;
  device atomic_uint* differs;
  ulong size;
  uint upper;
};

struct Packer {
  ulong bits;
  uint size;
};

inline void put(thread Packer& out, uchar byte) { out.bits |= ulong(byte) << 8 * out.size++; }

// Changes the characters beyond ASCII, with those that reach into the word from before it or out of it.
inline ulong change_others(constant Args& a, ulong start, ulong word) {
  const uint before = uint(min(start, 3ul));
  const Bytes around = {a.data + (start - before), before + uint(min(a.size - start, 11ul))};
  for (ulong others = word & ulong(text::HIGH_BITS); others;) {
    const uint first = before + uint(ctz(others)) / 8;
    uint lead = first;
    while (first == before && lead > 0 && text::continues(around.data[lead])) lead--;
    uint end = lead;
    const uint point = text::read_next<true>(around, end);
    Packer other = {0, 0};
    text::put_character<true>(other, point + uint(text::kind_of<true>(a.table, point)[a.upper ? 1 : 2]));
    if (point == text::INVALID || end <= first || other.size != end - lead) {
      store_word(a.differs, 1);
      break;
    }
    const uint cut = 8 * (first - lead);
    const uint place = 8 * (first - before);
    const ulong mask = ulong(low_bits(8 * other.size)) >> cut << place;
    word = (word & ~mask) | other.bits >> cut << place;
    others &= ~mask;
  }
  return word;
}

PER_ITEM change_words(constant Args& a, Index item) {
  const ulong start = ulong(item) * 8;
  const uint count = uint(min(a.size - start, 8ul));
  ulong word = text::flip_case(load_some(a.data + start, count), a.upper ? 'a' : 'A');
  if (UTF8) word = change_others(a, start, word);
  if (count == 8) {
    a.changed[item] = word;
  } else {
    Writer out = {reinterpret_cast<device uchar*>(a.changed + item)};
    put_word(out, word, count);
  }
}

// If the text is valid as a whole, each row is unless one starts within a character.
PER_ITEM check_starts(constant Args& a, Index row) {
  const ulong start = ulong(a.offsets[row] - a.offsets[0]);
  if (start < a.size && text::continues(a.data[start])) store_word(a.differs, 1);
}

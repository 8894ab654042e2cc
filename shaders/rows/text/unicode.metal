// Characters. Functions here take UTF8 as a template argument: without it, each byte is a character, and only ASCII has
// properties.

#include "rows/core/bytes.metal"
#include "rows/core/sink.metal"

namespace text {

enum : uint {
  ALPHA = 1,
  DECIMAL = 2,
  DIGIT = 4,
  NUMERIC = 8,
  LOWER = 16,
  UPPER = 32,
  TITLE = 64,
  SPACE = 128,
  PRINTABLE = 256,
  TITLE_ONLY = 512
};
// What a byte that starts no character reads as.
enum : uint { INVALID = 0x110000 };
enum : ulong { EACH_BYTE = 0x0101010101010101ul, HIGH_BITS = 0x8080808080808080ul };

inline bool continues(uint byte) { return (byte & 0xc0) == 0x80; }
inline Bytes part_of(Bytes s, uint start, uint end) { return Bytes{s.data + start, end - start}; }

// The character at `at`, which moves past it. As in RFC 3629, overlong forms and surrogates are invalid.
template <bool UTF8>
inline uint read_next(Bytes s, thread uint& at) {
  const uint first = s.data[at++];
  if (!UTF8 || first < 0x80) return first;
  const uint more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
  if (first < 0xc2 || first > 0xf4 || s.size - at < more) return INVALID;
  uint point = first & 0x3fu >> more;
  for (uint i = 0; i < more; i++) {
    if (!continues(s.data[at + i])) return INVALID;
    point = point << 6 | (s.data[at + i] & 0x3f);
  }
  if ((more > 1 && point >> (5 * more + 1) == 0) || point > 0x10ffff || point >> 11 == 0x1b) return INVALID;
  at += more;
  return point;
}

// The character before `at`, which moves to its start.
template <bool UTF8>
inline uint read_previous(Bytes s, thread uint& at) {
  const uint end = at--;
  if (!UTF8 || s.data[at] < 0x80) return s.data[at];
  uint start = at;
  while (start > 0 && end - start < 4 && continues(s.data[start])) start--;
  uint reached = start;
  const uint point = read_next<true>(Bytes{s.data, end}, reached);
  if (point == INVALID || reached != end) return INVALID;
  at = start;
  return point;
}

// Eight bytes from `at`, which is within the string, with zeros past its end.
inline ulong word_at(Bytes s, uint at) {
#if defined(HAS_BYTE_VECTORS) || defined(LOADS_WHOLE_WORDS)
  return load_some(s.data + at, min(s.size - at, 8u));
#else
  if (s.size < 8) return load_tail(s) >> 8 * at;
  const uint from = min(at, s.size - 8);
  return load_eight(s.data + from) >> 8 * (at - from);
#endif
}

inline bool is_ascii(Bytes s) {
  ulong all = load_tail(s);
  for (uint word = 0; word < s.size / 8; word++) all |= load_eight(s.data + word * 8);
  return (all & ulong(HIGH_BITS)) == 0;
}

inline bool is_valid_utf8(Bytes s) {
  if (is_ascii(s)) return true;
  for (uint at = 0; at < s.size;) {
    if (read_next<true>(s, at) == INVALID) return false;
  }
  return true;
}

inline uint continuations(ulong word) { return uint(popcount(word & ~(word << 1) & ulong(HIGH_BITS))); }

template <bool UTF8>
inline uint length_of(Bytes s) {
  if (!UTF8) return s.size;
  uint length = s.size - continuations(load_tail(s));
  for (uint word = 0; word < s.size / 8; word++) length -= continuations(load_eight(s.data + word * 8));
  return length;
}

template <bool UTF8, typename Sink>
inline void put_character(thread Sink& out, uint point) {
  if (!UTF8 || point < 0x80) return put(out, uchar(point));
  const uint more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  put(out, uchar(0xff80u >> more | point >> 6 * more));
  for (uint left = more; left-- > 0;) put(out, uchar(0x80 | (point >> 6 * left & 0x3f)));
}

// A character's flags, and the distances to its upper and lower case; see unicodeTable in strings/operands.ts.
template <bool UTF8>
inline device const int* kind_of(device const int* table, uint point) {
  // Python, and so Arrow, takes the four separators for white space, but not in its ASCII functions.
  if (!UTF8 && (point >= 0x80 || point - 0x1c < 4)) point = 0;
  return table + table[table[point >> 7] + int(point & 127)];
}

// Flips the case of the ASCII letters of one case, from `first` on, among eight bytes.
inline ulong flip_case(ulong word, uint first) {
  const ulong low = word & ~ulong(HIGH_BITS);
  const ulong letters =
      (low + ulong(EACH_BYTE) * (0x80 - first)) & ~(low + ulong(EACH_BYTE) * (0x80 - 26 - first)) & ~word;
  return word ^ (letters & ulong(HIGH_BITS)) >> 2;
}

}  // namespace text

template <typename Length, bool UTF8>
inline Length op_text_length(Bytes s) {
  return Length(text::length_of<UTF8>(s));
}

inline bool op_is_ascii(Bytes s) { return text::is_ascii(s); }

inline bool op_is_unicode(Bytes s, thread uint& fault) {
  fault = !text::is_valid_utf8(s);
  return !text::is_ascii(s);
}

// Whether every character has one of the flags in `all`, where that is not 0, and none has one in `none`, and some
// character has one in `some`, where that is not 0.
template <bool UTF8>
inline bool op_has_flags(Bytes s, device const int* table, uint all, uint none, uint some, thread uint& fault) {
  bool found = some == 0;
  for (uint at = 0; at < s.size;) {
    const uint point = text::read_next<UTF8>(s, at);
    fault = point == text::INVALID;
    const uint flags = uint(text::kind_of<UTF8>(table, point)[0]);
    if (fault || (all && !(flags & all)) || (flags & none)) return false;
    found |= (flags & some) != 0;
  }
  return found;
}

template <bool UTF8>
inline bool op_is_title(Bytes s, device const int* table, thread uint& fault) {
  bool found = false;
  bool in_word = false;
  for (uint at = 0; at < s.size;) {
    const uint point = text::read_next<UTF8>(s, at);
    fault = point == text::INVALID;
    const uint flags = uint(text::kind_of<UTF8>(table, point)[0]);
    if (fault || (flags & (in_word ? text::TITLE : text::LOWER))) return false;
    in_word = (flags & (text::TITLE | text::LOWER)) != 0;
    found |= in_word;
  }
  return found;
}

enum : uint { CASE_UPPER, CASE_LOWER, CASE_SWAPCASE, CASE_CAPITALIZE, CASE_TITLE };

template <bool UTF8, typename Sink>
inline void op_change_case(Bytes s, device const int* table, uint mode, thread Sink& out, thread uint& fault) {
  bool starts_word = true;
  for (uint at = 0; at < s.size;) {
    if (mode <= CASE_LOWER) {
      // Up to eight ASCII characters at once.
      const ulong word = text::word_at(s, at);
      const ulong others = UTF8 ? word & ulong(text::HIGH_BITS) : 0;
      const uint count = others ? uint(ctz(others)) / 8 : min(s.size - at, 8u);
      put_word(out, text::flip_case(word, mode == CASE_UPPER ? 'a' : 'A'), count);
      at += count;
      if (!others) continue;
    }
    const uint point = text::read_next<UTF8>(s, at);
    fault |= point == text::INVALID;
    device const int* kind = text::kind_of<UTF8>(table, point);
    const bool up = mode == CASE_SWAPCASE ? (kind[0] & int(text::LOWER)) != 0
                                          : mode == CASE_UPPER || (mode >= CASE_CAPITALIZE && starts_word);
    const bool stays = mode == CASE_SWAPCASE && !(kind[0] & int(text::LOWER | text::UPPER));
    text::put_character<UTF8>(out, point + uint(stays ? 0 : kind[up ? 1 : 2]));
    starts_word = mode == CASE_TITLE && !(kind[0] & int(text::LOWER | text::TITLE));
  }
}

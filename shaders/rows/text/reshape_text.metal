// Cutting, padding and joining strings and binaries.

#include "rows/text/unicode.metal"

namespace text {

// Where the character `index` starts, counted from the end if it is negative, and held within the string.
template <bool UTF8>
inline uint place_of(Bytes s, long index) {
  if (!UTF8) return uint(index < 0 ? max(index + long(s.size), 0l) : min(index, long(s.size)));
  if (index >= long(s.size)) return s.size;
  uint at = index < 0 ? s.size : 0;
  for (; index > 0 && at < s.size; index--) read_next<true>(s, at);
  for (; index < 0 && at > 0; index++) read_previous<true>(s, at);
  return at;
}

// With no characters, white space.
template <bool UTF8>
inline bool is_trimmed(uint point, device const int* table, device const uint* characters, uint count, bool spaces) {
  if (spaces) return (kind_of<UTF8>(table, point)[0] & int(SPACE)) != 0;
  for (uint i = 0; i < count; i++) {
    if (characters[i] == point) return true;
  }
  return false;
}

template <typename Sink>
inline void put_repeated(thread Sink& out, Bytes s, ulong times) {
  for (; times > 0 && s.size > 0; times--) put(out, s);
}
// A size that would wrap stays too large instead.
inline void put_repeated(thread Measurer& out, Bytes s, ulong times) { out.size += s.size * min(times, 1ul << 32); }

}  // namespace text

template <bool UTF8>
inline Bytes op_trim(Bytes s, device const int* table, device const uint* characters, uint count, bool spaces,
                     bool left, bool right, thread uint& fault) {
  uint start = 0;
  uint end = s.size;
  for (uint at = start; left && start < end; start = at) {
    const uint point = text::read_next<UTF8>(s, at);
    fault |= point == text::INVALID;
    if (!text::is_trimmed<UTF8>(point, table, characters, count, spaces)) break;
  }
  for (uint at = end; right && start < end; end = max(at, start)) {
    const uint point = text::read_previous<UTF8>(s, at);
    fault |= point == text::INVALID;
    if (!text::is_trimmed<UTF8>(point, table, characters, count, spaces)) break;
  }
  return text::part_of(s, start, end);
}

template <bool UTF8>
inline Bytes op_slice_text(Bytes s, long start, long stop, thread uint& fault) {
  const uint from = text::place_of<UTF8>(s, start);
  const Bytes part = text::part_of(s, from, max(from, text::place_of<UTF8>(s, stop)));
  fault = UTF8 && !text::is_valid_utf8(part);
  return part;
}

// As Python slices.
template <bool UTF8, typename Sink>
inline void op_slice_stepping(Bytes s, long start, long stop, long step, thread Sink& out, thread uint& fault) {
  // Backwards, a bound is the end of its character.
  const long shift = step < 0;
  const uint from = shift && start == -1 ? s.size : text::place_of<UTF8>(s, start + shift);
  const uint to = shift && stop == -1 ? s.size : text::place_of<UTF8>(s, stop + shift);
  long skip = 0;
  for (uint at = from; step < 0 ? at > to : at < to; skip = skip == 0 ? max(step, -step) - 1 : skip - 1) {
    const uint point = step < 0 ? text::read_previous<UTF8>(s, at) : text::read_next<UTF8>(s, at);
    fault |= point == text::INVALID;
    if (skip == 0) text::put_character<UTF8>(out, point);
  }
}

// Whatever follows a leading byte moves with it, so invalid UTF-8 is no error here, as in Arrow.
template <bool UTF8, typename Sink>
inline void op_reverse_text(Bytes s, bool only_ascii, thread Sink& out, thread uint& fault) {
  fault = only_ascii && !text::is_ascii(s);
  for (uint end = s.size, start = end; start-- > 0;) {
    if (UTF8 && start > 0 && text::continues(s.data[start])) continue;
    put(out, text::part_of(s, start, end));
    end = start;
  }
}

template <bool UTF8, typename Sink>
inline void op_replace_slice(Bytes s, long start, long stop, Bytes replacement, thread Sink& out, thread uint& fault) {
  fault = UTF8 && !text::is_valid_utf8(s);
  const uint from = text::place_of<UTF8>(s, start);
  put(out, text::part_of(s, 0, from));
  put(out, replacement);
  put(out, text::part_of(s, max(from, text::place_of<UTF8>(s, stop)), s.size));
}

enum : uint { PAD_LEFT, PAD_RIGHT, PAD_MORE_RIGHT, PAD_MORE_LEFT, PAD_AFTER_SIGN };

template <bool UTF8, typename Sink>
inline void op_pad(Bytes s, long width, Bytes padding, uint side, thread Sink& out) {
  const ulong missing = ulong(max(width - long(text::length_of<UTF8>(s)), 0l));
  const ulong before = side == PAD_RIGHT        ? 0
                       : side == PAD_MORE_RIGHT ? missing / 2
                       : side == PAD_MORE_LEFT  ? (missing + 1) / 2
                                                : missing;
  const uint sign = side == PAD_AFTER_SIGN && s.size > 0 && (s.data[0] == '+' || s.data[0] == '-');
  put(out, text::part_of(s, 0, sign));
  text::put_repeated(out, padding, before);
  put(out, text::part_of(s, sign, s.size));
  text::put_repeated(out, padding, missing - before);
}

template <typename Sink>
inline void op_repeat(Bytes s, long times, thread Sink& out, thread uint& fault) {
  fault = times < 0 ? 1 : s.size > 0 && ulong(times) > 0xffffffffu / s.size ? 2 : 0;
  if (!fault) text::put_repeated(out, s, ulong(times));
}

template <uint N>
struct JoinParts {
  Maybe<Bytes> part[N];
};

// The last part is the separator.
template <typename... Parts>
inline Maybe<JoinParts<sizeof...(Parts)>> op_join_parts(bool needs_all, Parts... given) {
  const JoinParts<sizeof...(Parts)> parts = {{given...}};
  bool valid = true;
  for (uint i = needs_all ? 0 : uint(sizeof...(Parts)) - 1; i < sizeof...(Parts); i++) valid &= parts.part[i].valid;
  return maybe(parts, valid);
}

template <uint N, typename Sink>
inline void op_join_row(JoinParts<N> parts, bool skips_nulls, Bytes for_null, thread Sink& out) {
  bool first = true;
  for (uint i = 0; i + 1 < N; i++) {
    if (skips_nulls && !parts.part[i].valid) continue;
    if (!first) put(out, parts.part[N - 1].value);
    put(out, parts.part[i].valid ? parts.part[i].value : for_null);
    first = false;
  }
}

// The list, or null if any of its items is.
inline Maybe<Range> op_without_null_items(Range list, device const uchar* validity, ulong shift) {
  bool valid = true;
  for (ulong i = 0; validity && i < list.size; i++) valid &= load_bits(validity, shift + list.start + i, 1) != 0;
  return maybe(list, valid);
}

template <typename Offset, typename Sink>
inline void op_join_list(Range list, Bytes separator, device const Offset* offsets, device const uchar* data,
                         thread Sink& out) {
  for (ulong i = 0; i < list.size; i++) {
    if (i > 0) put(out, separator);
    put(out, bytes_at(offsets, data, list.start + i));
  }
}

inline Bytes op_bytes_of(device const uchar* data, uint size) { return Bytes{data, size}; }

// Values as unsigned words that compare as the values do. `flip` is all ones for descending order, and otherwise zero.

#include "rows/core/bytes.metal"

template <typename T>
inline bool is_unordered(T) {
  return false;
}
inline bool is_unordered(float x) { return as_type<uint>(x) << 1 > 0x7f80u << 17; }
inline bool is_unordered(f64 x) { return f64_bits(x) << 1 > 0x7ff0ul << 49; }

template <typename T>
inline bool op_is_ordered(T x) {
  return !is_unordered(x);
}

// Values come first, then NaNs, then nulls, in either direction. A `flip` of 3 reverses that.
template <typename T>
inline ulong op_order_class(Maybe<T> x, ulong flip) {
  return (x.valid ? ulong(is_unordered(x.value)) : 2ul) ^ flip;
}

template <typename T>
inline ulong order_word(T x) {
  return T(-1) < T(0) ? ulong(long(x)) ^ 1ul << 63 : ulong(x);
}
// Both zeros get one word.
inline ulong signed_magnitude(bool negative, ulong magnitude) {
  return (negative ? -magnitude : magnitude) ^ 1ul << 63;
}
inline ulong order_word(float x) { return signed_magnitude(as_type<int>(x) < 0, as_type<uint>(x) & 0x7fffffffu); }
inline ulong order_word(f64 x) { return signed_magnitude(long(f64_bits(x)) < 0, f64_bits(x) << 1 >> 1); }

template <typename T>
inline ulong op_order_word(T x, ulong flip) {
  return order_word(x) ^ flip;
}

// Between zero and the smallest other magnitude lie most exponents. Closing that `gap` leaves more bits to the rest.
inline Maybe<ulong> op_float_order_word(f64 x, ulong flip, ulong gap) {
  const ulong magnitude = f64_bits(x) << 1 >> 1;
  return maybe(signed_magnitude(long(f64_bits(x)) < 0, magnitude - min(gap, magnitude)) ^ flip, !is_unordered(x));
}

// Zero wraps to the top.
inline ulong op_magnitude_less_one(f64 x) { return (f64_bits(x) << 1 >> 1) - 1; }

// A float32 that is ordered as the float16 with these bits is, though its value differs.
inline float op_float16_order(ushort bits) {
  const uint magnitude = bits & 0x7fffu;
  const uint shifted = magnitude > 0x7c00u ? 0x7fc00000u : magnitude << 13;
  return as_type<float>(uint(bits >> 15) << 31 | shifted);
}

// The same from float32 to float64. It goes by the bits, since Metal would flush a subnormal.
inline f64 op_float32_order(float x) {
  const ulong magnitude = is_unordered(x) ? 0x7ff8ul << 48 : ulong(as_type<uint>(x) & 0x7fffffffu);
  return f64_from_bits(ulong(as_type<uint>(x) >> 31) << 63 | magnitude);
}

inline long op_unsigned_order(ulong x) { return long(x ^ 1ul << 63); }

template <uint PLACE, uint N>
inline ulong op_wide_order_word(Wide<N> x, ulong flip) {
  return x.word[PLACE] ^ (PLACE == N - 1 ? 1ul << 63 : 0ul) ^ flip;
}

template <uint N>
inline ulong op_passes_long(Wide<N> x) {
  ulong differing = 0;
  for (uint i = 1; i < N; i++) differing |= x.word[i] ^ ulong(long(x.word[0]) >> 63);
  return differing;
}

template <uint N>
inline long op_lowest_long(Wide<N> x) {
  return long(x.word[0]);
}

inline ulong reversed_bytes(ulong x) {
  x = (x & 0x00ff00ff00ff00fful) << 8 | (x >> 8 & 0x00ff00ff00ff00fful);
  x = (x & 0x0000ffff0000fffful) << 16 | (x >> 16 & 0x0000ffff0000fffful);
  return x << 32 | x >> 32;
}

// Eight bytes from `depth` on, padded with zeros. The size tells such padding from real zeros.
inline ulong op_text_order_word(Bytes text, ulong depth, ulong flip) {
#ifdef HAS_BYTE_VECTORS
  const ulong start = min(depth, ulong(text.size));
  return __builtin_bswap64(load_some(text.data + start, min(uint(text.size - start), 8u))) ^ flip;
#else
  if (depth >= text.size) return flip;
  const uint left = text.size - uint(depth);
  if (text.size < 8) return reversed_bytes(load_tail(Bytes{text.data + depth, left})) ^ flip;
  const uint missing = 8 - min(left, 8u);
  return reversed_bytes(load_eight(text.data + depth - missing)) << missing * 8 ^ flip;
#endif
}

inline ulong op_text_order_size(Bytes text, ulong most, ulong flip) { return min(ulong(text.size), most) ^ flip; }

// A string as the comparison of whole keys takes it.
struct DirectedText {
  Bytes text;
  bool descending;
};

inline DirectedText op_directed_text(Bytes text, ulong flip) { return DirectedText{text, flip != 0}; }

inline int compare_parts(ulong x, ulong y) { return int(x > y) - int(x < y); }
inline int compare_parts(DirectedText x, DirectedText y) {
  const int order = compare_bytes(x.text, y.text);
  return x.descending ? -order : order;
}

// A step of the comparison of two rows of a program, `x` and `y`.
#define COMPARE_OUTPUT(n)                                              \
  if (x.k##n && y.k##n) {                                              \
    if (const int order = compare_parts(x.v##n, y.v##n)) return order; \
  }

// A run of ties up to this long is sorted by comparison.
enum : uint { SHORT_RUN = 48 };

// Negative, zero or positive. Neither may be NaN.
template <typename T>
inline int compare_values(T x, T y) {
  return compare_parts(order_word(x), order_word(y));
}
template <uint N>
inline int compare_values(Wide<N> x, Wide<N> y) {
  int order = 0;
  for (uint i = 0; i < N; i++) {
    const ulong sign = i == N - 1 ? 1ul << 63 : 0ul;
    if (x.word[i] != y.word[i]) order = compare_parts(x.word[i] ^ sign, y.word[i] ^ sign);
  }
  return order;
}
inline int compare_values(Bytes x, Bytes y) { return compare_bytes(x, y); }

template <typename T>
inline bool op_is_nonzero(T x) {
  return compare_values(x, zero<T>()) != 0;
}

template <typename T>
inline Maybe<T> op_clamped(Maybe<T> x, Maybe<T> low, Maybe<T> high) {
  if (is_unordered(x.value)) return x;
  const bool below = compare_values(x.value, low.value) < 0;
  return maybe(below ? low.value : compare_values(x.value, high.value) > 0 ? high.value : x.value, x.valid);
}

// Packing the bits of words that vary into one. A null adds nothing.

inline ulong op_pack_range(Maybe<ulong> packed, Maybe<ulong> word, ulong base, ulong mask, ulong shift, ulong place) {
  return packed.value | (word.valid ? ((word.value - base) & mask) >> shift << place : 0);
}

inline ulong op_pack_bits(Maybe<ulong> packed, Maybe<ulong> word, ulong mask, ulong place) {
#ifdef HAS_PEXT
  const ulong bits = __builtin_ia32_pext_di(word.value, mask);
#else
  ulong bits = 0;
  for (uint filled = 0; mask;) {
    const ulong stretch = mask & ~(mask + (mask & -mask));
    bits |= (word.value & stretch) >> (ctz(stretch) - filled);
    filled += uint(popcount(stretch));
    mask ^= stretch;
  }
#endif
  return packed.value | (word.valid ? bits << place : 0);
}

inline ulong op_complement(ulong x) { return ~x; }

// What tells a row from the one before it, if they are still tied.

inline ulong op_tied_difference(Maybe<ulong> word, Maybe<ulong> before, Maybe<bool> starts_run, ulong base) {
  return starts_run.value ? 0 : (word.valid ? word.value - base : 0) ^ (before.valid ? before.value - base : 0);
}

// The first byte at which they differ, or all ones.
inline ulong op_tied_prefix(Maybe<Bytes> text, Maybe<Bytes> before, Maybe<bool> starts_run) {
  if (starts_run.value) return ~0ul;
  const Bytes x = {text.value.data, text.valid ? text.value.size : 0};
  const Bytes y = {before.value.data, before.valid ? before.value.size : 0};
  const uint common = min(x.size, y.size);
  uint i = 0;
  while (common - i >= 8 && load_eight(x.data + i) == load_eight(y.data + i)) i += 8;
  while (i < common && x.data[i] == y.data[i]) i++;
  return i == common && x.size == y.size ? ~0ul : ulong(i);
}

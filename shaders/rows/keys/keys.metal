// Values as keys. All NaNs are one key, and so are the two zeros.

#include "rows/core/bytes.metal"

template <typename T>
inline ulong key_word(T x) {
  return ulong(x);
}
inline ulong key_word(float x) {
  const uint magnitude = as_type<uint>(x) & 0x7fffffffu;
  return magnitude > 0x7f800000u ? 0x7fc00000u : magnitude ? as_type<uint>(x) : 0;
}
inline ulong key_word(f64 x) {
  const ulong magnitude = f64_bits(x) << 1 >> 1;
  return magnitude > 0x7ff0ul << 48 ? 0x7ff8ul << 48 : magnitude ? f64_bits(x) : 0;
}

// A float16 travels as its bits, so it is made canonical beforehand.
inline ushort op_float16_key(ushort bits) {
  const uint magnitude = bits & 0x7fffu;
  return magnitude > 0x7c00u ? ushort(0x7e00) : magnitude ? bits : ushort(0);
}

// A list is the same key as another when the numbers that were given to their items are the same bytes.
inline Bytes op_list_key(Range list, device const uint* ids) {
  return Bytes{reinterpret_cast<device const uchar*>(ids + list.start), uint(list.size) * 4};
}

// Several keys as one value: those before, and one more.
template <typename Before, typename T>
struct Keys {
  Before before;
  Maybe<T> last;
};

struct NoKeys {};

template <typename T>
inline Keys<NoKeys, T> op_first_key(Maybe<T> key) {
  return Keys<NoKeys, T>{NoKeys{}, key};
}

template <typename Before, typename T>
inline Keys<Before, T> op_next_key(Maybe<Before> before, Maybe<T> key) {
  return Keys<Before, T>{before.value, key};
}

// g++ does not merge the byte loads of `load_four` once they are combined with others.
template <typename Word>
inline ulong key_bytes_at(device const uchar* at) {
#ifdef COLD
  Word word;
  __builtin_memcpy(&word, at, sizeof word);
  return word;
#else
  return sizeof(Word) == 4 ? ulong(load_four(at)) : load_eight(at);
#endif
}

// The first and the last 8 bytes, which with the size tell apart all strings of up to 16. They overlap in a shorter
// one, so that sizes from 4 up take the same branch. Where loads can be masked, it is padded with zeros instead.
inline Wide<2> ends_of(Bytes x) {
#ifdef HAS_BYTE_VECTORS
  if (x.size > 16) return Wide<2>{{key_bytes_at<ulong>(x.data), key_bytes_at<ulong>(x.data + (x.size - 8))}};
  const TwoWords all = load_first<TwoWords>(x.data, x.size);
  return Wide<2>{{all[0], all[1]}};
#elif defined(LOADS_WHOLE_WORDS)
  return Wide<2>{{load_some(x.data, min(x.size, 8u)), x.size > 8 ? load_eight(x.data + (x.size - 8)) : 0}};
#else
  if (x.size < 4)
    return Wide<2>{{x.size ? ulong(x.data[0] | x.data[x.size / 2] << 8 | x.data[x.size - 1] << 16) : 0, 0}};
  const uint inner = x.size >= 8 ? 4 : 0;
  device const uchar* last = x.data + (x.size - 4);
  return Wide<2>{{key_bytes_at<uint>(x.data) | key_bytes_at<uint>(x.data + inner) << 32,
                  key_bytes_at<uint>(last - inner) | key_bytes_at<uint>(last) << 32}};
#endif
}

#ifdef COLD
// Asks for the strings that a key points to.
template <typename T>
inline void prefetch_key(T) {}
inline void prefetch_key(Bytes key) { __builtin_prefetch(key.data); }
template <typename Before, typename T>
inline void prefetch_key(Keys<Before, T> keys) {
  prefetch_key(keys.before);
  prefetch_key(keys.last.value);
}
#endif

// Every bit of the word reaches the high bits of both halves of the result. Different words give different results.
inline ulong mix_word(ulong hash, ulong word) {
  hash ^= word;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ul;
  return (hash ^ hash >> 32) * 0xd6e8feb86659fd93ul;
}

template <typename T>
inline ulong hash_key(ulong hash, T x) {
  return mix_word(hash, key_word(x));
}
template <uint N>
inline ulong hash_key(ulong hash, Wide<N> x) {
  for (uint i = 0; i < N; i++) hash = mix_word(hash, x.word[i]);
  return hash;
}
inline ulong hash_key(ulong hash, Bytes x) {
  Wide<2> ends = ends_of(x);
#ifdef COLD
  for (ulong i = 8; i + 8 < x.size; i += 16) {
    const ulong next = key_bytes_at<ulong>(x.data + min(i + 8, ulong(x.size) - 8));
    hash = folded_product(hash ^ key_bytes_at<ulong>(x.data + i), next);
  }
  const ulong mixed = (folded_product(hash ^ ends.word[0], ends.word[1]) + x.size) * 0x9e3779b97f4a7c15ul;
  return mixed ^ mixed >> 32;
#else
  for (ulong i = 8; i + 8 < x.size; i += 8) hash = mix_word(hash, key_bytes_at<ulong>(x.data + i));
  const ulong first = (hash ^ ends.word[0]) * 0xa0761d6478bd642ful;
  return mix_word((first ^ first >> 29) + x.size, ends.word[1] * 0xe7037ed1a0b428dbul);
#endif
}
inline ulong hash_key(ulong hash, NoKeys) { return hash; }
template <typename Before, typename T>
inline ulong hash_key(ulong hash, Keys<Before, T> keys) {
  hash = hash_key(hash, keys.before);
  const ulong of_value = hash_key(hash, keys.last.value);
  return keys.last.valid ? of_value : hash * 0x2545f4914f6cdd1dul + 0x6c6c756e6c6c756eul;
}

template <typename T>
inline bool same_key(T x, T y) {
  return key_word(x) == key_word(y);
}
template <uint N>
inline bool same_key(Wide<N> x, Wide<N> y) {
  bool same = true;
  for (uint i = 0; i < N; i++) same &= x.word[i] == y.word[i];
  return same;
}
inline bool same_key(Bytes x, Bytes y) {
  if (x.size != y.size) return false;
  for (ulong i = 8; i + 8 < x.size; i += 8) {
    if (key_bytes_at<ulong>(x.data + i) != key_bytes_at<ulong>(y.data + i)) return false;
  }
  return same_key(ends_of(x), ends_of(y));
}
inline bool same_key(NoKeys, NoKeys) { return true; }
template <typename Before, typename T>
inline bool same_key(Keys<Before, T> x, Keys<Before, T> y) {
  return same_key(x.before, y.before) & (x.last.valid == y.last.valid) &
         (!x.last.valid | same_key(x.last.value, y.last.value));
}

template <typename T>
inline bool op_same_key(T x, T y) {
  return same_key(x, y);
}

// The same, except that a NaN equals nothing.
template <typename T>
inline bool op_same_float(T x, T y) {
  return same_key(x, y) & (x == x);
}

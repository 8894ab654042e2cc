// Keys written out in a few words, so that a thread can compare them without reading any other row.

#include "rows/keys/keys.metal"

template <typename T>
struct WordsOfKey {
  enum : uint { COUNT = (sizeof(T) + 7) / 8 };
};
template <>
struct WordsOfKey<NoKeys> {
  enum : uint { COUNT = 0 };
};
template <typename Before, typename T>
struct WordsOfKey<Keys<Before, T>> {
  enum : uint { COUNT = WordsOfKey<Before>::COUNT + WordsOfKey<T>::COUNT };
};

// Each key adds five bits to the shape: its size plus one, or that it is null. A string too long to be written out
// clears `whole`.
enum : uint { MOST_SIGNED_BYTES = 16, NULL_SHAPE = 31 };

template <typename T>
inline uint sign_value(T x, ulong* words) {
  words[0] = key_word(x);
  return 1;
}
template <uint N>
inline uint sign_value(Wide<N> x, ulong* words) {
  for (uint i = 0; i < N; i++) words[i] = x.word[i];
  return 1;
}
inline uint sign_value(Bytes x, ulong* words) {
  Wide<2> ends = ends_of(x);
  words[0] = ends.word[0];
  words[1] = ends.word[1];
  return min(x.size, MOST_SIGNED_BYTES + 1u) + 1;
}

inline uint sign_keys(NoKeys, ulong*, bool&) { return 0; }
template <typename Before, typename T>
inline uint sign_keys(Keys<Before, T> keys, ulong* words, bool& whole) {
  const uint before = sign_keys(keys.before, words, whole);
  ulong* own = words + WordsOfKey<Before>::COUNT;
  uint shape = sign_value(keys.last.value, own);
  for (uint i = 0; i < WordsOfKey<T>::COUNT; i++) own[i] &= -ulong(keys.last.valid);
  shape = keys.last.valid ? shape : uint(NULL_SHAPE);
  whole &= shape != MOST_SIGNED_BYTES + 2;
  return before << 5 | shape;
}

// A set of integer keys as a bitmap over their range. A key's place is its distance from the lowest key.

#include "rows/core/values.metal"

template <typename T>
inline ulong op_fails_to_rise(T key, device const T* keys, uint row) {
  return (row > 0) & (key <= keys[row - uint(row > 0)]);
}

template <typename T>
inline bool op_in_key_set(T key, device const uint* bits, ulong lowest, uint last) {
  const ulong place = ulong(key) - lowest;
  const uint inside = uint(min(place, ulong(last)));
  return (place <= last) & bit_of(bits[inside / 32], inside % 32);
}

// How many keys of the set are lower than this one, if it is in the set. `ranks` counts those before each word.
template <typename T>
inline Maybe<uint> op_rank_in_key_set(T key, device const uint* bits, ulong lowest, uint last,
                                      device const uint* ranks) {
  const ulong place = ulong(key) - lowest;
  const uint inside = uint(min(place, ulong(last)));
  const uint up_to_key = bits[inside / 32] << (31 - inside % 32);
  return maybe(ranks[inside / 32] + popcount(up_to_key) - 1, (place <= last) & (int(up_to_key) < 0));
}

// The same without nulls. A key that is not in the set gets the rank of some other.
template <typename T>
inline uint op_rank_of_member(T key, device const uint* bits, ulong lowest, uint last, device const uint* ranks,
                              uint last_rank) {
  return min(op_rank_in_key_set(key, bits, lowest, last, ranks).value, last_rank);
}

// Appends a key's place in its range to the number that stands for the keys before it. Outside the range it is null.
template <typename T>
inline Maybe<ulong> op_pack_key(ulong before, T key, ulong lowest, ulong places) {
  const ulong place = ulong(key) - lowest;
  return maybe(before * places + place, place < places);
}

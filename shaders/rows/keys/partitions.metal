#include "rows/keys/keys.metal"

// The hash of the keys before, and one more.
template <typename T>
inline ulong op_hash_next(Maybe<ulong> before, Maybe<T> key) {
  return hash_key(before.value, op_first_key(key));
}

// Which of `count` partitions a row's hash belongs to. Each seed spreads the keys in another way.
inline uint op_partition_of(ulong hash, ulong seed, uint count) {
  return uint((mix_word(seed, hash) >> 32) * count >> 32);
}

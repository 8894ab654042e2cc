#include "rows/keys/keys.metal"

// Which of `count` partitions a row's keys belong to. Each seed spreads the keys in another way.
template <typename Keys>
inline uint op_partition_of(Keys keys, ulong seed, uint count) {
  return uint((mix_word(seed, hash_key(seed, keys)) >> 32) * count >> 32);
}

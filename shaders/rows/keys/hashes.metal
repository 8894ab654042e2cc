// Hashes that users can store, and so must never change.

#include "rows/keys/keys.metal"

// MurmurHash3's 64-bit finaliser, of the value's own bits and a constant that keeps 0 from hashing to 0.
template <typename T>
inline ulong op_hash64(T x) {
  ulong hash = (key_word(x) & ~0ul >> (64 - 8 * sizeof(T))) ^ 0x9e3779b97f4a7c15ul;
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdul;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53ul;
  return hash ^ hash >> 33;
}

inline uint murmur_block(uint block) {
  block *= 0xcc9e2d51u;
  return (block << 15 | block >> 17) * 0x1b873593u;
}

// MurmurHash3 x86_32, with seed 0.
inline uint op_hash32(Bytes x) {
  uint hash = 0;
  for (uint block = 0; block < x.size / 4; block++) {
    hash ^= murmur_block(load_four(x.data + block * 4));
    hash = (hash << 13 | hash >> 19) * 5 + 0xe6546b64u;
  }
  uint tail = 0;
  for (uint i = x.size; i % 4 != 0; i--) tail = tail << 8 | x.data[i - 1];
  hash ^= murmur_block(tail) ^ x.size;
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  return hash ^ hash >> 16;
}

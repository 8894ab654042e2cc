// Keeps the selected values, in order. A task takes some units.

#include "rows/core/selection.metal"
#include "rows/core/values.metal"

struct Args {
  device const uint* mask;
  device const uint* starts;
  device const Value* values;
  device Value* kept;
  uint words;
};

// Keeps the selected ones of up to 32 rows.
template <typename T>
inline void keep_some(const T* values, Index base, uint mask, T* out) {
  for (; mask; mask &= mask - 1) *out++ = kept_of(values, base + ctz(mask));
}

// The same where all 32 rows exist.
template <typename T>
inline void keep_word(const T* values, Index base, uint mask, T* out) {
  keep_some(values, base, mask, out);
}

#ifdef __AVX512F__
typedef long long Longs __attribute__((vector_size(64), aligned(1)));
typedef int Ints __attribute__((vector_size(64), aligned(1)));

// A masked store touches nothing that belongs to the next task. Compressing straight to memory is slow on Zen 4.
inline void keep_word(const ulong* values, Index base, uint mask, ulong* out) {
  for (uint part = 0; part < 32; part += 8) {
    const uchar bits = mask >> part;
    const Longs loaded = *(const Longs*)(values + base + part);
    const uint count = popcount(uint(bits));
    __builtin_ia32_storedqudi512_mask((long long*)out, __builtin_ia32_compressdi512_mask(loaded, loaded, bits),
                                      (1u << count) - 1);
    out += count;
  }
}

inline void keep_word(const uint* values, Index base, uint mask, uint* out) {
  for (uint part = 0; part < 32; part += 16) {
    const ushort bits = mask >> part;
    const Ints loaded = values ? *(const Ints*)(values + base + part)
                               : Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} | int(base + part);
    const uint count = popcount(uint(bits));
    __builtin_ia32_storedqusi512_mask((int*)out, __builtin_ia32_compresssi512_mask(loaded, loaded, bits),
                                      (1u << count) - 1);
    out += count;
  }
}
#endif

PER_TASK compact(constant Args& a, Task task) {
  const Index units = (Index(a.words) + UNIT_WORDS - 1) / UNIT_WORDS;
  const Index first = share_start(task, units);
  const Index end = min(share_end(task, units) * UNIT_WORDS, Index(a.words));
  Value* out = a.kept + a.starts[first];
  for (Index word = first * UNIT_WORDS; word < end; word++) {
    const uint mask = a.mask[word];
    if (!mask) continue;
    if (a.values) {
      prefetch_tile(a.values + word * 32);
      prefetch_tile(out);
    }
    word + 1 < a.words ? keep_word(a.values, word * 32, mask, out) : keep_some(a.values, word * 32, mask, out);
    out += popcount(mask);
  }
}

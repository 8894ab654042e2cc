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
#elif defined(__aarch64__)
// For each mask of four bits, the places of its set bits, a byte each.
static const uint SET_PLACES[16] = {0, 0,     1,     0x100,   2,     0x200,   0x201,   0x20100,
                                    3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100};

// The bytes at these places, and zeros for the places past 15.
inline NeonBytes looked_up(NeonBytes bytes, NeonBytes places) {
  NeonBytes found;
  __asm__("tbl %0.16b, {%1.16b}, %2.16b" : "=w"(found) : "w"(bytes), "w"(places));
  return found;
}

// Stores four values, of which the first are those that the four bits select.
template <typename T>
inline void keep_four(const T* values, uint bits, T* out) {
  typedef uint Words __attribute__((vector_size(16)));
  const NeonBytes counting = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const NeonBytes places = NeonBytes(Words{} + SET_PLACES[bits]);
  const NeonBytes* from = (const NeonBytes*)values;
  const uchar width = sizeof(T);
  for (uchar half = 0; half < width / 4; half++) {
    const NeonBytes wanted = looked_up(places, (counting + uchar(16 * half)) / width) * width + counting % width;
    NeonBytes kept = looked_up(from[0], wanted);
    if (width == 8) kept |= looked_up(from[1], wanted - 16);
    ((NeonBytes*)out)[half] = kept;
  }
}

// Whole vectors are stored only while later values of this word will overwrite their excess, so none reaches the next
// task's part. A sparse mask is sooner done a value at a time.
template <typename T>
inline void keep_in_fours(const T* values, Index base, uint mask, T* out) {
  uint left = popcount(mask);
  if (values && left >= 12) {
    for (; left >= 4; base += 4, mask >>= 4) {
      const uint count = 0x4332322132212110ul >> mask % 16 * 4 & 15;
      keep_four(values + base, mask % 16, out);
      out += count;
      left -= count;
    }
  }
  keep_some(values, base, mask, out);
}

inline void keep_word(const ulong* values, Index base, uint mask, ulong* out) {
  keep_in_fours(values, base, mask, out);
}
inline void keep_word(const uint* values, Index base, uint mask, uint* out) { keep_in_fours(values, base, mask, out); }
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

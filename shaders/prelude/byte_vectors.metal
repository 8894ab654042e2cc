// Vectors of bytes, with AVX2, AVX-512 or NEON. With them, a short string takes no branch on its size, which could not
// be predicted.
//
//   HAS_BYTE_VECTORS   `load_first` gives `count` bytes and then zeros, and `equal_bytes` a bit for each byte
//   HAS_BYTE_MASKS     `store_first` also writes just `count` bytes
//
// Some are in assembly, because g++ and clang declare the built-ins differently.

#if (defined(__AVX2__) && defined(__BMI2__)) || defined(__aarch64__)
#define HAS_BYTE_VECTORS
typedef ulong TwoWords __attribute__((vector_size(16), aligned(1)));
typedef uchar ByteVector __attribute__((vector_size(32), aligned(1)));

#ifdef __aarch64__
typedef uchar NeonBytes __attribute__((vector_size(16), aligned(1)));

inline uint first_bits(uint count) { return uint((1ul << count) - 1); }
#else
inline uint first_bits(uint count) { return __builtin_ia32_bzhi_si(~0u, count); }
#endif

#if defined(__AVX512BW__) && defined(__AVX512VL__)
#define HAS_BYTE_MASKS
template <typename Vector>
inline Vector load_first(const uchar* at, uint count) {
  Vector bytes;
  __asm__("vmovdqu8 %1, %0%{%2%}%{z%}" : "=v"(bytes) : "m"(*(const Vector*)at), "Yk"(first_bits(count)));
  return bytes;
}

template <typename Vector>
inline void store_first(uchar* at, Vector bytes, uint count) {
  __asm__("vmovdqu8 %1, %0%{%2%}" : "+m"(*(Vector*)at) : "v"(bytes), "Yk"(first_bits(count)));
}

inline uint equal_bytes(ByteVector x, ByteVector y) {
  uint bits;
  __asm__("vpcmpeqb %1, %2, %0" : "=k"(bits) : "v"(x), "v"(y));
  return bits;
}
#else
enum : uint { SMALLEST_PAGE = 4096 };
alignas(64) static const ulong ONES_THEN_ZEROS[8] = {~0ul, ~0ul, ~0ul, ~0ul};

template <typename Vector>
NO_INLINE Vector load_at_page_end(const uchar* at, uint count) {
  Vector bytes = {};
  for (uint i = 0; i < count; i++) ((volatile uchar*)&bytes)[i] = at[i];
  return bytes;
}

// It loads a whole vector, which may pass the buffer's end, but never the page's. An empty string need have no page.
template <typename Vector>
inline Vector load_first(const uchar* at, uint count) {
  at = count ? at : (const uchar*)ONES_THEN_ZEROS;
  if (__builtin_expect(ulong(at) % SMALLEST_PAGE > SMALLEST_PAGE - sizeof(Vector), 0)) {
    return load_at_page_end<Vector>(at, count);
  }
  Vector bytes;
  __builtin_memcpy(&bytes, (const uchar*)ONES_THEN_ZEROS + 32 - count, sizeof bytes);
#ifdef __aarch64__
  // The compiler must not learn which object the load passes the end of.
  __asm__("" : "+r"(at));
  Vector whole;
  __builtin_memcpy(&whole, at, sizeof whole);
  return bytes & whole;
#else
  __asm__("vpand %1, %0, %0" : "+x"(bytes) : "m"(*(const Vector*)at));
  return bytes;
#endif
}

#ifdef __aarch64__
inline NeonBytes pairwise_sums(NeonBytes x, NeonBytes y) {
  __asm__("addp %0.16b, %0.16b, %1.16b" : "+w"(x) : "w"(y));
  return x;
}

// NEON cannot gather a bit of each byte. So each equal byte becomes its own bit, and every eight are added up.
inline uint equal_bytes(ByteVector x, ByteVector y) {
  const NeonBytes bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  NeonBytes left[2], right[2];
  __builtin_memcpy(left, &x, 32);
  __builtin_memcpy(right, &y, 32);
  NeonBytes sums = pairwise_sums(NeonBytes(left[0] == right[0]) & bits, NeonBytes(left[1] == right[1]) & bits);
  sums = pairwise_sums(sums, sums);
  return uint(TwoWords(pairwise_sums(sums, sums))[0]);
}
#else
inline uint equal_bytes(ByteVector x, ByteVector y) {
  typedef char Chars __attribute__((vector_size(32)));
  return __builtin_ia32_pmovmskb256(Chars(x == y));
}
#endif
#endif
#endif

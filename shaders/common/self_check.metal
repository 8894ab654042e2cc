// What the self-check computes. Each word of the result leans on one thing that the kernels need of a device.

enum : uint { WORDS = 8 };

inline ulong scramble(ulong x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ul;
  return x ^ x >> 29;
}

// Finite, and now and then subnormal.
inline f64 some_f64(ulong bits) { return f64_from_bits(bits % 16 ? (bits >> 7) + (1007ul << 52) : bits >> 12); }
inline float some_float(ulong bits) { return as_type<float>(uint(bits >> 40) + 0x3f000000u); }

inline void check_arithmetic(device ulong* out, ulong p, ulong q) {
  const f64 x = some_f64(p), y = some_f64(q | 1);
  out[0] =
      p * q + mulhi(p, q) + ulong(mulhi(long(q), long(p))) + p / (q >> 20 | 1) + ulong(long(p) % long(q >> 40 | 1));
  out[1] = clz(p >> q % 64) | ctz(p << q % 64) << 8 | popcount(p) << 16;
  // Contraction or fast math would change these bits.
  out[2] = as_type<uint>(some_float(p) * some_float(q) - some_float(p + q)) |
           ulong(as_type<uint>(some_float(p) / some_float(q))) << 32;
  out[3] = f64_bits(x * y - x / y) ^ scramble(f64_bits(f64_fma(x, y, -f64_sqrt(x))));
  out[4] = f64_bits(convert<f64>(long(p))) ^ ulong(convert<long>(f64_rint(y))) ^ as_type<uint>(convert<float>(y));
}

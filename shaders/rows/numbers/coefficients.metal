// Written by scripts/fit_elementary.py.

// clang-format off
#include "rows/numbers/pairs.metal"

namespace elementary {

inline Pair ln_2() {
  return Pair{f64_from_bits(0x3fe62e42fefa39eful), f64_from_bits(0x3c7abc9e3b39803ful)};
}

inline Pair log2_e() {
  return Pair{f64_from_bits(0x3ff71547652b82feul), f64_from_bits(0x3c7777d0ffda0d24ul)};
}

inline Pair log10_e() {
  return Pair{f64_from_bits(0x3fdbcb7b1526e50eul), f64_from_bits(0x3c695355baaafad3ul)};
}

inline Pair two_thirds() {
  return Pair{f64_from_bits(0x3fe5555555555555ul), f64_from_bits(0x3c85555555555555ul)};
}

inline Pair two_fifths() {
  return Pair{f64_from_bits(0x3fd999999999999aul), f64_from_bits(0xbc7999999999999aul)};
}

inline Pair half_pi() {
  return Pair{f64_from_bits(0x3ff921fb54442d18ul), f64_from_bits(0x3c91a62633145c07ul)};
}

inline f64 half_pi_rest() { return f64_from_bits(0xb91f1976b7ed8fbcul); }

inline f64 two_over_pi() { return f64_from_bits(0x3fe45f306dc9c883ul); }

inline f64 root_of_half() { return f64_from_bits(0x3fe6a09e667f3bcdul); }

inline f64 tan_of_eighth_pi() { return f64_from_bits(0x3fda827999fcef32ul); }

// (e^x - 1 - x - x^2 / 2) / x^3, from -0.3473 to 0.3473. It errs by 2^-56.8 before rounding.
inline f64 exp_tail(f64 x) {
  f64 sum = f64_from_bits(0x3e21f6755b5ecab2ul);
  sum = multiply_add(sum, x, f64_from_bits(0x3e5af39789bfd689ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3e927e4e1c2b899ful));
  sum = multiply_add(sum, x, f64_from_bits(0x3ec71de0d573888bul));
  sum = multiply_add(sum, x, f64_from_bits(0x3efa01a01a487dd6ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f2a01a01a7da98dul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f56c16c16c167d1ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f81111111110996ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fa5555555555555ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc5555555555556ul));
  return sum;
}

// (2 atanh s - 2 s) / s^3 at x = s^2, from 0.0 to 0.0295. It errs by 2^-58.7 before rounding.
inline f64 log_tail(f64 x) {
  f64 sum = f64_from_bits(0x3fc0c1261fd9bdd6ul);
  sum = multiply_add(sum, x, f64_from_bits(0x3fc0fbd2bde02b13ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc3b1c42e222badul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc745cf8c4cfebeul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fcc71c7201f1f41ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fd2492492476765ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fd9999999999a3aul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fe5555555555555ul));
  return sum;
}

// The same without its first two terms, over x^2, from 0.0 to 0.0295. It errs by 2^-59.0 before rounding.
inline f64 log_far_tail(f64 x) {
  f64 sum = f64_from_bits(0x3fbb2f8104c029caul);
  sum = multiply_add(sum, x, f64_from_bits(0x3fbacf60b2b52397ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fbe1f01004cd4fdul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc1110f7d32410ful));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc3b13b16bc3c10ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc745d1745a3671ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fcc71c71c71c826ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fd2492492492492ul));
  return sum;
}

// (sin r - r) / r^3 at x = r^2, from 0.0 to 0.6181. It errs by 2^-55.4 before rounding.
inline f64 sin_tail(f64 x) {
  f64 sum = f64_from_bits(0x3de5e09858a97437ul);
  sum = multiply_add(sum, x, f64_from_bits(0xbe5ae60069ee3ecful));
  sum = multiply_add(sum, x, f64_from_bits(0x3ec71de3792528abul));
  sum = multiply_add(sum, x, f64_from_bits(0xbf2a01a019e8069aul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f81111111110ba5ul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfc5555555555555ul));
  return sum;
}

// (cos r - 1 + r^2 / 2) / r^4 at x = r^2, from 0.0 to 0.6181. It errs by 2^-59.4 before rounding.
inline f64 cos_tail(f64 x) {
  f64 sum = f64_from_bits(0xbda907c0e977e8bdul);
  sum = multiply_add(sum, x, f64_from_bits(0x3e21eeb66b6cb12cul));
  sum = multiply_add(sum, x, f64_from_bits(0xbe927e4fa15bdc69ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3efa01a019f4d0f0ul));
  sum = multiply_add(sum, x, f64_from_bits(0xbf56c16c16c16960ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fa5555555555555ul));
  return sum;
}

// (atan t - t) / t^3 at x = t^2, from 0.0 to 0.1719. It errs by 2^-54.8 before rounding.
inline f64 atan_tail(f64 x) {
  f64 sum = f64_from_bits(0xbf939b571eaf17abul);
  sum = multiply_add(sum, x, f64_from_bits(0x3fa412ff8ed2a9c8ul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfaa0880440d55f1ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fadfe2ebe99b2b4ul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfb10fa460dd6e79ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fb3b125f7f3f520ul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfb745d0b01be884ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fbc71c71844817bul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfc2492492434992ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc999999999932eul));
  sum = multiply_add(sum, x, f64_from_bits(0xbfd5555555555555ul));
  return sum;
}

// (asin s - s) / s^3 at x = s^2, from 0.0 to 0.2505. It errs by 2^-55.8 before rounding.
inline f64 asin_tail(f64 x) {
  f64 sum = f64_from_bits(0x3f9d8dbb348232e7ul);
  sum = multiply_add(sum, x, f64_from_bits(0xbf8eb83e904a1bfcul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f91e9d59329c4d3ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f7637b7e101b0daul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f852816d4983b43ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f8781cd742184c7ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f8c9cff8af3076ful));
  sum = multiply_add(sum, x, f64_from_bits(0x3f91c4d2df172182ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f96e8bb21b0d9baul));
  sum = multiply_add(sum, x, f64_from_bits(0x3f9f1c71c1baf1c5ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fa6db6db6e35217ul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fb3333333332eaaul));
  sum = multiply_add(sum, x, f64_from_bits(0x3fc5555555555556ul));
  return sum;
}

// 2 / pi, with the point after the first word.
constant ulong TWO_OVER_PI_BITS[] = {
    0x0000000000000000ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul,
    0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul, 0x06492eea09d1921cul, 0xfe1deb1cb129a73eul,
    0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul, 0x9c845f8bbdf9283bul,
    0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
    0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul,
};

}  // namespace elementary

// The bits of floats, and the three binary formats.

// A constant that a float holds exactly. Compilers fold the conversion.
inline f64 f64_of(float x) { return convert<f64>(x); }
inline f64 f64_infinity() { return f64_from_bits(0x7fful << 52); }
inline f64 f64_nan() { return f64_from_bits(0xffful << 51); }

// For -1022 to 1023.
inline f64 f64_power_of_two(long exponent) { return f64_from_bits((ulong(exponent) + 1023) << 52); }

// A float16 is held as its bits.
template <typename T>
struct FloatFormat {
  enum : int { FRACTION = 10, BIAS = 15 };
  static ulong bits(T x) { return x; }
  static T from_bits(ulong bits) { return T(bits); }
};
template <>
struct FloatFormat<float> {
  enum : int { FRACTION = 23, BIAS = 127 };
  static uint bits(float x) { return as_type<uint>(x); }
  static float from_bits(ulong bits) { return as_type<float>(uint(bits)); }
};
template <>
struct FloatFormat<f64> {
  enum : int { FRACTION = 52, BIAS = 1023 };
  static ulong bits(f64 x) { return f64_bits(x); }
  static f64 from_bits(ulong bits) { return f64_from_bits(bits); }
};

template <typename T>
inline ulong float_sign_mask() {
  return 1ul << (sizeof(T) * 8 - 1);
}
template <typename T>
inline ulong float_infinity_bits() {
  return ulong(2 * FloatFormat<T>::BIAS + 1) << FloatFormat<T>::FRACTION;
}

// The bits without the sign, which are in the order of the absolute values, with NaNs last.
template <typename T>
inline ulong float_size_bits(T x) {
  return FloatFormat<T>::bits(x) & (float_sign_mask<T>() - 1);
}

template <typename T>
inline bool float_has_sign(T x) {
  return (FloatFormat<T>::bits(x) & float_sign_mask<T>()) != 0;
}
template <typename T>
inline bool float_is_nan(T x) {
  return float_size_bits(x) > float_infinity_bits<T>();
}
template <typename T>
inline bool float_is_infinite(T x) {
  return float_size_bits(x) == float_infinity_bits<T>();
}
template <typename T>
inline bool float_is_finite(T x) {
  return float_size_bits(x) < float_infinity_bits<T>();
}

template <typename T>
inline T float_abs(T x) {
  return FloatFormat<T>::from_bits(float_size_bits(x));
}
template <typename T>
inline T float_negate(T x) {
  return FloatFormat<T>::from_bits(FloatFormat<T>::bits(x) ^ float_sign_mask<T>());
}
template <typename T>
inline T float_with_sign_of(T size, T sign) {
  return FloatFormat<T>::from_bits(float_size_bits(size) | (FloatFormat<T>::bits(sign) & float_sign_mask<T>()));
}

// The magnitude significand * 2^exponent.
struct BinaryNumber {
  ulong significand;
  int exponent;
};

// `bits` are those of a T without its sign.
template <typename T>
inline BinaryNumber binary_number(ulong bits) {
  typedef FloatFormat<T> F;
  const int field = max(int(bits >> F::FRACTION), 1);
  return BinaryNumber{bits - (ulong(field - 1) << F::FRACTION), field - F::BIAS - F::FRACTION};
}

// The bits of the nearest T, ties to even. The significand has its top bit set. If its lowest bit stands for all that
// was cut off below it, the rounding is that of the uncut number.
template <typename T>
inline ulong nearest_float_bits(BinaryNumber x) {
  typedef FloatFormat<T> F;
  const int field = min(x.exponent + 63 + F::BIAS, 2 * F::BIAS + 1);
  const int dropped = 63 - F::FRACTION + max(1 - field, 0);
  if (dropped > 64) return 0;
  const ulong kept = x.significand >> 1 >> (dropped - 1);
  const ulong rest = x.significand << (64 - dropped);
  // The leading bit adds one to the exponent field, and so does a carry out of the significand.
  const ulong bits = (ulong(max(field, 1) - 1) << F::FRACTION) + kept + ulong((rest | (kept & 1)) > 1ul << 63);
  return min(bits, float_infinity_bits<T>());
}

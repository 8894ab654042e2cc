// Arithmetic that cannot fail. Integers wrap, so they are computed in an unsigned type that is at least as wide as int.

#include "rows/core/floats.metal"
#include "rows/core/wide.metal"

template <typename T>
struct Wrapping {
  typedef uint type;
};
template <>
struct Wrapping<long> {
  typedef ulong type;
};
template <>
struct Wrapping<ulong> {
  typedef ulong type;
};
template <>
struct Wrapping<float> {
  typedef float type;
};
template <>
struct Wrapping<f64> {
  typedef f64 type;
};
template <uint N>
struct Wrapping<Wide<N>> {
  typedef Wide<N> type;
};

template <typename T>
inline T op_add(T x, T y) {
  typedef typename Wrapping<T>::type W;
  return T(W(x) + W(y));
}

template <typename T>
inline T op_subtract(T x, T y) {
  typedef typename Wrapping<T>::type W;
  return T(W(x) - W(y));
}

template <typename T>
inline T op_multiply(T x, T y) {
  typedef typename Wrapping<T>::type W;
  return T(W(x) * W(y));
}

template <typename T>
inline T op_negate(T x) {
  return op_subtract(zero<T>(), x);
}

template <typename T>
inline T op_abs(T x) {
  if (x < zero<T>()) x = op_negate(x);
  return x;
}

template <typename To, typename T>
inline To op_sign(T x) {
  return To(int(zero<T>() < x) - int(x < zero<T>()));
}

template <typename T>
inline T op_float_negate(T x) {
  return float_negate(x);
}

template <typename T>
inline T op_float_abs(T x) {
  return float_abs(x);
}

template <typename T>
inline T op_float_sign(T x) {
  typedef FloatFormat<T> F;
  const T one = float_with_sign_of(F::from_bits(ulong(F::BIAS) << F::FRACTION), x);
  return float_is_nan(x) ? x : float_size_bits(x) == 0 ? zero<T>() : one;
}

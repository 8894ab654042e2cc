// Picking one of several values. Functions of any number of arguments are chains of these.

#include "rows/core/compare.metal"
#include "rows/core/floats.metal"

template <typename T>
inline Maybe<T> either(bool first, Maybe<T> x, Maybe<T> y) {
  return maybe<T>(first ? x.value : y.value, (first & x.valid) | (!first & y.valid));
}

template <typename T>
inline Maybe<T> op_if_else(Maybe<bool> condition, Maybe<T> x, Maybe<T> y) {
  // As a const, g++ 12 would keep it in memory and not vectorise.
  Maybe<T> picked = either(condition.value, x, y);
  return maybe<T>(picked.value, picked.valid & condition.valid);
}

// A null condition counts as false.
template <typename T>
inline Maybe<T> op_when(Maybe<bool> condition, Maybe<T> x, Maybe<T> otherwise) {
  return either(condition.valid & condition.value, x, otherwise);
}

template <typename T>
inline Maybe<T> op_coalesce(Maybe<T> x, Maybe<T> y) {
  return either(x.valid, x, y);
}

// `y` is known not to be null, so the result needs no bitmap.
template <typename T>
inline T op_fill_null(Maybe<T> x, Maybe<T> y) {
  return x.valid ? x.value : y.value;
}

template <typename T>
inline bool op_not_null(Maybe<T> x, thread uint& fault) {
  fault = !x.valid;
  return true;
}

// Whether x comes strictly before y from the wanted end. A NaN loses to every number, and -0 is below 0.
template <bool GREATEST, typename T>
inline bool outranks(T x, T y) {
  return GREATEST ? op_less(y, x) : op_less(x, y);
}
template <bool GREATEST, typename T>
inline bool float_outranks(T x, T y) {
  return (GREATEST ? y < x : x < y) | float_is_nan(y) | ((x == y) & (float_has_sign(x) != GREATEST));
}
template <bool GREATEST>
inline bool outranks(float x, float y) {
  return float_outranks<GREATEST>(x, y);
}
template <bool GREATEST>
inline bool outranks(f64 x, f64 y) {
  return float_outranks<GREATEST>(x, y);
}

template <bool GREATEST, typename T>
inline T op_extreme(T x, T y) {
  return outranks<GREATEST>(x, y) ? x : y;
}

template <bool GREATEST, typename T>
inline Maybe<T> op_extreme_of_valid(Maybe<T> x, Maybe<T> y) {
  return either(x.valid & (!y.valid | outranks<GREATEST>(x.value, y.value)), x, y);
}

// Where a row lies once several columns are laid end to end. A scalar has a stride of 0.
inline ulong op_place_of_row(uint row, ulong start, ulong stride) { return start + row * stride; }

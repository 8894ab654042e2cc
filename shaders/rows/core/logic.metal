// Boolean functions. They do not short-circuit, so that loops over them vectorise.

#include "rows/core/floats.metal"
#include "rows/core/values.metal"

inline bool op_and(bool x, bool y) { return x & y; }
inline bool op_or(bool x, bool y) { return x | y; }
inline bool op_xor(bool x, bool y) { return x != y; }
inline bool op_and_not(bool x, bool y) { return x & !y; }
inline bool op_invert(bool x) { return !x; }

inline Maybe<bool> op_and_kleene(Maybe<bool> x, Maybe<bool> y) {
  const bool either_false = (x.valid & !x.value) | (y.valid & !y.value);
  return maybe<bool>(!either_false, either_false | (x.valid & y.valid));
}

inline Maybe<bool> op_or_kleene(Maybe<bool> x, Maybe<bool> y) {
  const bool either_true = (x.valid & x.value) | (y.valid & y.value);
  return maybe<bool>(either_true, either_true | (x.valid & y.valid));
}

inline Maybe<bool> op_and_not_kleene(Maybe<bool> x, Maybe<bool> y) {
  return op_and_kleene(x, maybe<bool>(!y.value, y.valid));
}

template <typename T>
inline bool op_is_nan(T x) {
  return float_is_nan(x);
}
template <typename T>
inline bool op_is_inf(T x) {
  return float_is_infinite(x);
}
template <typename T>
inline bool op_is_finite(T x) {
  return float_is_finite(x);
}

template <typename T>
inline bool op_is_number(Maybe<T> x) {
  return x.valid & !float_is_nan(x.value);
}

// For a question whose answer follows from the type.
template <bool ANSWER, typename T>
inline bool op_always(T) {
  return ANSWER;
}

// One link of the chain that finds the validity of a union's row.
inline bool op_in_member(Maybe<bool> is_member, Maybe<bool> valid_there, Maybe<bool> otherwise) {
  return is_member.value ? valid_there.value : otherwise.value;
}

// Row functions that the primitives themselves are put together from.

#include "rows/core/values.metal"

template <typename T>
inline T op_identity(T x) {
  return x;
}

template <typename To, typename From>
inline To op_convert(From x) {
  return convert<To>(x);
}

template <typename T>
inline bool op_is_valid(Maybe<T> x) {
  return x.valid;
}

inline bool op_both_true(Maybe<bool> x, Maybe<bool> y) { return x.valid & x.value & y.valid & y.value; }

// Only its validity is of use.
inline bool op_all_valid(uchar, uchar, uchar, uchar) { return true; }

template <typename T>
inline Maybe<T> op_null_unless(T x, bool condition) {
  return maybe(x, condition);
}

template <typename T>
inline T op_value_or(Maybe<T> x, T otherwise) {
  return x.valid ? x.value : otherwise;
}

inline bool op_is_below(uint row, ulong count) { return row < count; }

// A negative index converts to a huge one, so one comparison finds both.
template <typename T>
inline ulong op_checked_index(T index, ulong length, thread uint& fault) {
  fault = ulong(long(index)) >= length;
  return ulong(long(index));
}

// The run that holds a row of a run-end encoded column.
template <typename End>
inline ulong op_find_run(device const End* ends, ulong runs, ulong offset, ulong row) {
  ulong low = 0;
  for (ulong high = runs; low < high;) {
    const ulong middle = (low + high) / 2;
    if (ulong(ends[middle]) <= offset + row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <typename T>
inline Maybe<T> op_changed_or(Maybe<T> changed, Maybe<T> original) {
  return changed.valid ? changed : original;
}

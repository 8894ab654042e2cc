// Row functions of lists, maps, unions and runs.

#include "rows/keys/keys.metal"

template <typename Size>
inline Size op_list_size(Range list) {
  return Size(list.size);
}

template <typename T>
inline ulong op_list_item(Range list, T index, thread uint& fault) {
  fault = ulong(long(index)) >= list.size;
  return fault ? ~0ul : list.start + ulong(index);
}

// How many items a slice takes of a list.
inline uint op_slice_size(Maybe<Range> list, ulong start, ulong stop, ulong step) {
  const ulong end = list.valid ? min(list.value.size, stop) : 0;
  return end > start ? uint((end - start + step - 1) / step) : 0;
}

// The slice's nth item, which is null past the list's end.
inline Maybe<ulong> op_slice_item(Range list, ulong n, ulong start, ulong step) {
  return maybe(list.start + start + n * step, start + n * step < list.size);
}

template <typename T, typename U>
inline ulong op_distance(T to, U from) {
  return ulong(to) - ulong(from);
}

inline ulong op_quotient(uint x, ulong divisor) { return x / divisor; }
inline ulong op_remainder_of(uint x, ulong divisor) { return x % divisor; }

// Nulls are equal to each other, and so are NaNs.
template <typename T>
inline bool op_same_or_both_null(Maybe<T> x, Maybe<T> y) {
  return x.valid == y.valid && (!x.valid || same_key(x.value, y.value));
}

// `next` is null after the last row, and also for a null.
template <typename T>
inline bool op_last_of_run(Maybe<T> value, Maybe<T> next, Maybe<uint> row, ulong rows) {
  return row.value + 1ul == rows || !op_same_or_both_null(value, next);
}

inline bool op_is_positive(ulong x) { return x > 0; }

// The item at an index, which counts from the end if it is negative. Past the list's ends it is null, or a fault.
inline Maybe<ulong> op_list_get(Range list, long index, bool is_strict, thread uint& fault) {
  const ulong place = ulong(index) + (index < 0 ? list.size : 0);
  fault = uint(is_strict & (place >= list.size));
  return maybe(list.start + place, place < list.size);
}

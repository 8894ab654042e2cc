// Row functions of windows, and of exponentially weighted means.

#include "rows/core/values.metal"

// The row so many steps from this one, held within its group.
inline uint op_clamped_row(uint row, long steps, uint start, uint end) {
  return uint(max(long(start), min(long(row) + steps, long(end))));
}

// The row that lies as far from the end of its group as this one does from the start.
inline uint op_mirrored_row(uint row, uint start, uint end) { return start + (end - 1 - row); }

// `length` is not negative. The result stops at the earliest time.
inline long op_time_before(long time, long length) {
  return long(ulong(max(time, long(1ul << 63) + length)) - ulong(length));
}

inline Maybe<f64> op_window_variance(f64 squares, uint count, ulong ddof) {
  return maybe(squares / convert<f64>(ulong(count) - ddof), count > ddof);
}

inline f64 op_average_rank(ulong least, ulong greatest) {
  return convert<f64>(least + greatest) * f64_from_bits(1022ul << 52);
}

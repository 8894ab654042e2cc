// The ways a reduction combines values.

template <typename T>
inline T merged_sum(T x, T y) {
  return x + y;
}
template <typename T>
inline T merged_product(T x, T y) {
  return x * y;
}
// Totals wrap, which only unsigned integers may do.
inline long merged_sum(long x, long y) { return long(ulong(x) + ulong(y)); }
inline long merged_product(long x, long y) { return long(ulong(x) * ulong(y)); }

template <typename T>
struct AddFold {
  static T identity() { return convert<T>(0); }
  static T merge(T x, T y) { return merged_sum(x, y); }
};

template <typename T>
struct MultiplyFold {
  static T identity() { return convert<T>(1); }
  static T merge(T x, T y) { return merged_product(x, y); }
};

// These two are for long and ulong.
template <typename T>
struct MaxFold {
  static T identity() { return T(-1) < T(0) ? T(1ul << 63) : T(0); }
  static T merge(T x, T y) { return max(x, y); }
};

template <typename T>
struct MinFold {
  static T identity() { return ~MaxFold<T>::identity(); }
  static T merge(T x, T y) { return min(x, y); }
};

template <typename T>
struct OrFold {
  static T identity() { return 0; }
  static T merge(T x, T y) { return x | y; }
};

// Floating-point results depend on the order of merging, so every device keeps to this one:
// - In a span, lane j takes rows j, j + 32, ... in turn. Lane j then takes in lane j + 16, j + 8, ... j + 1.
// - A block merges its spans from left to right.
// - The blocks are merged as if they were the rows of a single block whose spans interleave: lane j of span s takes
//   blocks 32 s + j, 32 s + j + 256, ...
enum : uint {
  SPAN_ROWS = 2048,
  BLOCK_ROWS = SPAN_ROWS * SIMDS,
};

// Partial results of all types are stored as 64 bits.
inline ulong to_cell(ulong x) { return x; }
inline ulong to_cell(long x) { return ulong(x); }
inline ulong to_cell(f64 x) { return f64_bits(x); }

template <typename T>
inline T from_cell(ulong cell) {
  return T(cell);
}
template <>
inline f64 from_cell<f64>(ulong cell) {
  return f64_from_bits(cell);
}

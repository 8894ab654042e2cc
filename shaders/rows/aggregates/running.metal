// The ways a running scan combines values. Each has a State, which `of` makes from a value and `result` reads.
//
// Floating-point results depend on the order of merging, so every device keeps to this one:
// - A run is 8 rows, a stretch 16 runs and a block 16 stretches. Each one's total merges its parts from left to right.
// - The blocks are dealt to 256 shares in order. A block's carry is that of its share, which merges the totals of the
//   shares before it, merged with each earlier block of its share in turn.
// - A run starts from (its block's carry, the stretches before it), (the runs of its stretch before it), and takes in
//   its rows one at a time.

#include "rows/core/values.metal"

enum : uint {
  RUN_ROWS = 8,
  STRETCH_RUNS = 16,
  BLOCK_STRETCHES = GROUP_SIZE / STRETCH_RUNS,
  RUNNING_BLOCK_ROWS = RUN_ROWS * GROUP_SIZE,
};

// Integers wrap, so all are added and multiplied as ulong.
struct RunningAdd {
  typedef ulong State;
  static State identity() { return 0; }
  static State of(ulong x) { return x; }
  static State merge(State x, State y) { return x + y; }
  static ulong result(State x) { return x; }
};

struct RunningMultiply {
  typedef ulong State;
  static State identity() { return 1; }
  static State of(ulong x) { return x; }
  static State merge(State x, State y) { return x * y; }
  static ulong result(State x) { return x; }
};

// For long and ulong.
template <typename T, bool GREATEST>
struct RunningExtreme {
  typedef T State;
  static State identity() { return T((T(-1) < T(0) ? 1ul << 63 : 0ul) ^ (GREATEST ? 0ul : ~0ul)); }
  static State of(T x) { return x; }
  static State merge(State x, State y) { return GREATEST ? max(x, y) : min(x, y); }
  static T result(State x) { return x; }
};

// A NaN is passed over, and of two zeros the later one stands.
template <bool GREATEST>
struct RunningFloatExtreme {
  typedef f64 State;
  static State identity() { return f64_from_bits(0x7ff8ul << 48); }
  static State of(f64 x) { return x; }
  static State merge(State x, State y) {
    // In this form the comparison is a CPU's own minimum or maximum instruction.
    const f64 better = (GREATEST ? x > y : x < y) ? x : y;
    return y != y ? x : better;
  }
  static f64 result(State x) { return x; }
};

inline bool has_finite_exponent(f64 x) { return f64_bits(x) << 1 < 0x7ff0ul << 49; }

// Each sum carries what its roundings lost, so the order of merging all but never shows in the result.
struct RunningFloatAdd {
  struct State {
    f64 sum;
    f64 lost;
  };
  static State identity() { return State{f64_from_bits(0), f64_from_bits(0)}; }
  // Adding -0 changes nothing, so the compiler drops that addition.
  static State of(f64 x) { return State{x, f64_from_bits(1ul << 63)}; }
  static State merge(State x, State y) {
    const f64 sum = x.sum + y.sum;
    const f64 taken = sum - x.sum;
    return State{sum, x.lost + (y.lost + ((x.sum - (sum - taken)) + (y.sum - taken)))};
  }
  static f64 result(State x) { return has_finite_exponent(x.lost) ? x.sum + x.lost : x.sum; }
};

// The exponent is kept apart. Otherwise a stretch could overflow, and turn an earlier zero into a NaN.
struct RunningFloatMultiply {
  struct State {
    f64 fraction;
    long exponent;
  };
  static f64 power_of_two(long exponent) { return f64_from_bits(ulong(exponent + 1023) << 52); }
  static State identity() { return State{power_of_two(0), 0}; }
  static State of(f64 x) {
    if (!has_finite_exponent(x) || f64_bits(x) << 1 == 0) return State{x, 0};
    const bool subnormal = f64_bits(x) << 1 >> 53 == 0;
    const ulong bits = f64_bits(subnormal ? x * power_of_two(64) : x);
    return State{f64_from_bits((bits & ~(0x7fful << 52)) | 1023ul << 52),
                 long(bits << 1 >> 53) - (subnormal ? 1087 : 1023)};
  }
  static State merge(State x, State y) {
    const State product = of(x.fraction * y.fraction);
    return State{product.fraction, product.exponent + x.exponent + y.exponent};
  }
  static f64 result(State x) {
    const long exponent = max(min(x.exponent, 2000l), -2000l);
    return x.fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  }
};

// The value, or at the first row of a scan what it makes of the start.
template <typename Fold, typename T>
inline Maybe<T> op_after_start(Maybe<T> x, Maybe<bool> first, T start) {
  const T merged = Fold::result(Fold::merge(Fold::of(start), Fold::of(x.value)));
  return maybe(!first.value ? x.value : x.valid ? merged : start, x.valid || first.value);
}

inline uint op_rows_in_window(uint row, uint window) { return min(row, window - 1) + 1; }

// In place of a value that does not count, one that changes nothing.
template <typename Fold, typename T>
inline T or_neutral(T x, bool counts) {
  return counts ? x : T(Fold::result(Fold::identity()));
}

// A scan that starts afresh at some rows, if it is SEGMENTED.
template <typename Fold, bool SEGMENTED>
struct Restarting {
  struct State {
    typename Fold::State inner;
    bool restarted;
  };
  static State identity() { return State{Fold::identity(), false}; }
  template <typename T>
  static State of(T x, bool restarts) {
    return State{Fold::of(x), SEGMENTED && restarts};
  }
  static State merge(State x, State y) {
    if (!SEGMENTED) return State{Fold::merge(x.inner, y.inner), false};
    if (y.restarted) x.inner = Fold::identity();
    return State{Fold::merge(x.inner, y.inner), x.restarted || y.restarted};
  }
};

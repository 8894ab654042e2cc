// Folds for common/fold_ranges.metal, beside those of running.metal.

#include "rows/aggregates/running.metal"

// Any NaN makes the result NaN, as in Polars' rolling functions.
template <bool GREATEST>
struct RangeFloatExtreme {
  typedef f64 State;
  static State identity() { return f64_from_bits((GREATEST ? 0xfff0ul : 0x7ff0ul) << 48); }
  static State of(f64 x) { return x; }
  static State merge(State x, State y) {
    const f64 better = (GREATEST ? x > y : x < y) ? x : y;
    return x != x ? x : better;
  }
  static f64 result(State x) { return x; }
};

// The sum of squared deviations from the mean, by the pairwise update of Chan, Golub and LeVeque.
struct RangeSquares {
  struct State {
    f64 count;
    f64 mean;
    f64 squares;
  };
  static State identity() { return State{f64_from_bits(0), f64_from_bits(0), f64_from_bits(0)}; }
  // An infinity has no deviation, so it gives NaN.
  static State of(f64 x) { return State{f64_from_bits(1023ul << 52), x, x - x}; }
  static State merge(State x, State y) {
    if (f64_bits(x.count) == 0) return y;
    if (f64_bits(y.count) == 0) return x;
    const f64 count = x.count + y.count;
    const f64 gap = y.mean - x.mean;
    const f64 move = gap * (y.count / count);
    return State{count, x.mean + move, x.squares + y.squares + gap * move * x.count};
  }
  static f64 result(State x) { return x.squares; }
};

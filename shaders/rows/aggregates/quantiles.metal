// Where a quantile lies among a group's sorted values. Output n is for group n / levels, and level n % levels.

#include "rows/core/values.metal"

// pyarrow's interpolations, and then that of a t-digest which has a centroid for every value.
enum : uint { BY_LINEAR, BY_LOWER, BY_HIGHER, BY_NEAREST, BY_MIDPOINT, BY_CENTROID };

// It lies `fraction` of the way from the value at `place` to the next.
struct QuantilePlace {
  ulong place;
  f64 fraction;
};

inline bool is_level(f64 q) { return q >= zero<f64>() && q <= convert<f64>(1); }

inline QuantilePlace quantile_place(ulong count, f64 q, uint method) {
  const f64 none = zero<f64>();
  const f64 middle = f64_from_bits(0x3fe0ul << 48);
  if (count == 0 || !is_level(q)) return QuantilePlace{0, none};
  const f64 exact = convert<f64>(method == BY_CENTROID ? count : count - 1) * q;
  const ulong place = convert<ulong>(exact);
  const f64 fraction = exact - convert<f64>(place);
  switch (method) {
    case BY_LOWER:
      return QuantilePlace{place, none};
    case BY_HIGHER:
      return QuantilePlace{place + ulong(fraction > none), none};
    case BY_NEAREST:
      return QuantilePlace{place + ulong(fraction > middle || (fraction == middle && place % 2 == 1)), none};
    case BY_CENTROID:
      if (exact <= convert<f64>(1)) return QuantilePlace{0, none};
      if (place >= count - 1) return QuantilePlace{count - 1, none};
      return fraction > none ? QuantilePlace{place, none} : QuantilePlace{place - 1, middle};
    default:
      return QuantilePlace{place, fraction};
  }
}

inline uint op_group_of_output(uint output, uint levels) { return output / levels; }

inline f64 op_level_of_output(device const ulong* bits, uint output, uint levels) {
  return f64_from_bits(bits[output % levels]);
}

inline Maybe<ulong> op_quantile_place(ulong count, f64 q, uint method, ulong start, bool upper) {
  const QuantilePlace found = quantile_place(count, q, method);
  return maybe(start + found.place + ulong(upper && found.fraction > zero<f64>()), count > 0);
}

inline f64 op_interpolated(f64 low, f64 high, ulong count, f64 q, uint method) {
  if (!is_level(q)) return f64_from_bits(0x7ff8ul << 48);
  const f64 fraction = quantile_place(count, q, method).fraction;
  if (fraction == zero<f64>()) return low;
  const f64 between = method == BY_LINEAR ? fraction * high + (convert<f64>(1) - fraction) * low
                                          : low / convert<f64>(2) + high / convert<f64>(2);
  // Rounding can carry the sum past an end, as it would for a tenth of the way from 3 to 3.
  if (between < low) return low;
  return between > high ? high : between;
}

inline ulong op_usable_count(ulong ordered, ulong valid, ulong rows, ulong least, bool skip_nulls) {
  return valid >= least && (skip_nulls || valid == rows) ? ordered : 0;
}

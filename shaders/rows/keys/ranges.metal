// Row functions of the joins that compare keys by order: the as-of join, and joins on inequalities.
//
// Keys are unsigned words that ascend within each group. The words' range is cut into equal buckets, and `starts` says
// where each group's buckets begin, so a search has only the rows of one bucket to look at.

#include "rows/keys/order.metal"

// A product that does not fit becomes the nearest that does. `most` is the largest value whose product fits.
inline ulong op_scaled_order_word(long x, ulong factor, long most) {
  return x > most ? ~0ul : x < -most ? 0ul : ulong(x) * factor ^ 1ul << 63;
}

// All NaNs are one value, which is greater than every number.
inline ulong op_total_order_word(f64 x) { return is_unordered(x) ? ~0ul : order_word(x); }

inline uint op_bucket(uint group, ulong word, ulong lowest, uint shift, uint buckets) {
  return group * buckets + uint(min((max(word, lowest) - lowest) >> shift, ulong(buckets - 1)));
}

// The first place in the bucket whose word is not below `word`, or with `past_equal`, is above it.
inline uint place_in_bucket(device const ulong* words, device const uint* starts, uint bucket, ulong word,
                            bool past_equal) {
  uint low = starts[bucket];
  for (uint count = starts[bucket + 1] - low; count > 0;) {
    const uint step = (count + 1) / 2;
    const ulong found = words[low + step - 1];
    const bool is_before = (found < word) | (past_equal & (found == word));
    low += is_before ? step : 0;
    count = is_before ? count - step : step - 1;
  }
  return low;
}

// Moves one end of a range of places inwards, past the words that are too small or, with `is_end`, too large.
inline uint op_narrowed_range(device const ulong* words, device const uint* starts, ulong lowest, uint shift,
                              uint buckets, ulong word, uint place, bool is_end) {
  const uint found = place_in_bucket(words, starts, op_bucket(0, word, lowest, shift, buckets), word, is_end);
  return is_end ? min(place, found) : max(place, found);
}

inline uint op_range_rows(Maybe<uint> start, Maybe<uint> end, uint unmatched) {
  return start.valid && end.valid && start.value < end.value ? end.value - start.value : unmatched;
}

inline uint op_range_start(Maybe<uint> start, Maybe<uint> end) {
  return start.valid && end.valid && start.value < end.value ? start.value : uint(NO_ROW);
}

inline ulong op_pair_word(Maybe<uint> first, Maybe<uint> second) {
  return ulong(first.value) << 32 | (second.valid ? second.value : 0u);
}

inline f64 float_of_word(ulong word) {
  const ulong value = word ^ 1ul << 63;
  return f64_from_bits(long(value) < 0 ? -value | 1ul << 63 : value);
}

// A distance between floats is given by its bits, which are ordered as its values are. A NaN is farthest from all.
template <bool FLOAT>
inline ulong word_distance(ulong low, ulong high) {
  if (FLOAT && high == ~0ul) return high;
  return !FLOAT || low == high ? high - low : f64_bits(float_of_word(high) - float_of_word(low));
}

enum : uint { ASOF_BACKWARD, ASOF_FORWARD, ASOF_NEAREST };

// The place of the row that a key matches. At equal distances, the nearest is the last.
template <uint STRATEGY, bool FLOAT>
inline Maybe<uint> op_asof_place(device const ulong* words, device const uint* starts, ulong lowest, uint shift,
                                 uint buckets, ulong word, uint any_group, uint last_group, bool takes_equal,
                                 ulong tolerance) {
  // What lies under a null may be any number.
  const uint group = min(any_group, last_group);
  const uint bucket = op_bucket(group, word, lowest, shift, buckets);
  Maybe<uint> best = maybe(0u, false);
  if (STRATEGY != ASOF_FORWARD) {
    const uint after = place_in_bucket(words, starts, bucket, word, takes_equal);
    if (after > starts[group * buckets]) {
      const ulong distance = word_distance<FLOAT>(words[after - 1], word);
      best = maybe(after - 1, distance <= tolerance);
      tolerance = min(tolerance, distance);
    }
  }
  if (STRATEGY == ASOF_BACKWARD) return best;
  const uint next = place_in_bucket(words, starts, bucket, word, !takes_equal);
  if (next == starts[(group + 1) * buckets] || word_distance<FLOAT>(word, words[next]) > tolerance) return best;
  if (STRATEGY == ASOF_FORWARD) return maybe(next, true);
  const ulong found = words[next];
  return maybe(place_in_bucket(words, starts, op_bucket(group, found, lowest, shift, buckets), found, true) - 1, true);
}

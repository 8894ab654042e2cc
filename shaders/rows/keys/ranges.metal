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

enum : uint { FEW_IN_BUCKET = 3 };

// The first place in the bucket whose word is not below `word`, or with `past_equal`, is above it.
inline uint place_in_bucket(device const ulong* words, device const uint* starts, uint bucket, ulong word,
                            bool past_equal) {
  uint low = starts[bucket];
  uint end = starts[bucket + 1];
  if (end == 0 || (word == 0 && !past_equal)) return low;
  const ulong most = word - ulong(!past_equal);
  while (end - low > FEW_IN_BUCKET) {
    const uint middle = low + (end - low) / 2;
    const bool is_before = words[middle] <= most;
    low = is_before ? middle + 1 : low;
    end = is_before ? end : middle;
  }
  // Most buckets have only a few words. A fixed number of comparisons saves a mispredicted branch for each search.
  uint before = 0;
  for (uint n = 0; n < FEW_IN_BUCKET; n++)
    before += uint(n < end - low) & uint(words[min(low + n, max(end, 1u) - 1)] <= most);
  return low + before;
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

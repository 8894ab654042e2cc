// Cooperation within a SIMD group. Every lane must reach each call.

// Besides its number, these name the lane that a value comes from. Metal has faster instructions for them.
// A lane with none so far below it gets an arbitrary value.
struct LaneBelow {
  uint distance;
  uint own;
};
// The lane whose number differs in the bits of `mask`.
struct PartnerLane {
  uint mask;
  uint own;
};

inline uint from_lane(uint x, uint lane) { return word_from_lane(x, lane); }
#ifdef HAS_LANE_SHIFTS
inline uint from_lane(uint x, LaneBelow lane) { return word_from_below(x, lane.distance); }
inline uint from_lane(uint x, PartnerLane lane) { return word_from_partner(x, lane.mask); }
#else
inline uint from_lane(uint x, LaneBelow lane) { return word_from_lane(x, (lane.own - lane.distance) % LANES); }
inline uint from_lane(uint x, PartnerLane lane) { return word_from_lane(x, lane.own ^ lane.mask); }
#endif

// Metal shuffles 32 bits at most.
template <typename Lane>
inline ulong from_lane(ulong x, Lane lane) {
  const uint low = from_lane(uint(x), lane);
  return ulong(from_lane(uint(x >> 32), lane)) << 32 | low;
}
template <typename Lane>
inline long from_lane(long x, Lane lane) {
  return long(from_lane(ulong(x), lane));
}
template <typename Lane>
inline f64 from_lane(f64 x, Lane lane) {
  return f64_from_bits(from_lane(f64_bits(x), lane));
}

// The sum of this lane's value and those of the lanes below it. Metal's prelude has its own for uint.
template <typename T>
inline T sum_through_lane(T x, uint lane) {
  UNROLL for (uint distance = 1; distance < LANES; distance *= 2) {
    const T below = from_lane(x, LaneBelow{distance, lane});
    if (lane >= distance) x += below;
  }
  return x;
}

// How many set bits of a word belong to lanes below this one.
inline uint lanes_below(uint word, uint lane) { return popcount(word & ((1u << lane) - 1)); }

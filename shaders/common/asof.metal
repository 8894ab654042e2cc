// The build row that each row of an as-of join matches, or NO_ROW. The program's outputs are a row's word and its
// group. FLOAT is set if the words are those of floats, GROUPED if there are groups, and LOOKS_BACK and LOOKS_AHEAD
// give the strategy.

#include "rows/keys/ranges.metal"

struct Args {
  device const ulong* words;
  device const uint* starts;
  // The build row of each word. It is absent if they are in their own order.
  device const uint* sources;
  // Each probe row's key and group. Without groups, all rows are in one.
  device const ulong* needles;
  device const uint* groups;
  device uint* matches;
  // A needle becomes its word when these bits are flipped.
  ulong flip;
  ulong lowest;
  ulong tolerance;
  uint shift;
  uint buckets;
  uint last_group;
  uint takes_equal;
  uint rows;
  uint block;
};

inline f64 float_of_word(ulong word) {
  const ulong value = word ^ 1ul << 63;
  return f64_from_bits(long(value) < 0 ? -value | 1ul << 63 : value);
}

// A distance between floats is given by its bits, which are ordered as its values are. A NaN is farthest from all.
inline ulong word_distance(ulong low, ulong high) {
  if (FLOAT && high == ~0ul) return high;
  return !FLOAT || low == high ? high - low : f64_bits(float_of_word(high) - float_of_word(low));
}

inline uint place_of(constant Args& a, uint group, ulong word, bool past_equal) {
  return place_in_bucket(a.words, a.starts, op_bucket(group, word, a.lowest, a.shift, a.buckets), word, past_equal);
}

// Two neighbouring words of a group. Every word from `low` to just below `high` has `above` as its first greater place.
struct Gap {
  ulong low;
  ulong high;
  uint group;
  uint above;
  // The group's first place, and the one after its last.
  uint first;
  uint end;
};

inline Gap gap_around(constant Args& a, uint group, ulong word) {
  const uint above = place_of(a, group, word, true);
  const uint first = a.starts[group * a.buckets];
  const uint end = a.starts[(group + 1) * a.buckets];
  return Gap{above > first ? a.words[above - 1] : 0ul, above < end ? a.words[above] : ~0ul, group, above, first, end};
}

// At equal distances, the nearest is the last.
inline uint matched_place(constant Args& a, Gap gap, ulong word) {
  const bool needs_equal = word == gap.low && (a.takes_equal ? !LOOKS_BACK : LOOKS_BACK);
  const uint equal = needs_equal ? place_of(a, gap.group, word, false) : gap.above;
  uint best = NO_ROW;
  ulong tolerance = a.tolerance;
  if (LOOKS_BACK && equal > gap.first) {
    const ulong distance = word_distance(a.words[equal - 1], word);
    if (distance <= tolerance) best = equal - 1;
    tolerance = min(tolerance, distance);
  }
  const uint next = LOOKS_BACK ? gap.above : equal;
  if (!LOOKS_AHEAD || next == gap.end || word_distance(word, a.words[next]) > tolerance) return best;
  return LOOKS_BACK ? place_of(a, gap.group, a.words[next], true) - 1 : next;
}

// The `count` words from `from` on, which all have one match in their group.
struct Span {
  ulong from;
  ulong count;
  uint group;
  uint match;
};

// Rows of many groups take turns, and their searches lie far apart in memory. So a CPU remembers each group's last
// span.
#ifdef COLD
enum : uint { KNOWN_SPANS = GROUPED ? 2048 : 1 };
#else
enum : uint { KNOWN_SPANS = 1 };
#endif

// Per `block` rows. Rows mostly come in order, and then many lie in the gap of the one before, or in the next gap, and
// need no search.
PER_ITEM asof(constant Args& a, Index item) {
  device const ulong* needles = a.needles;
  device const uint* groups = a.groups;
  device uint* matches = a.matches;
  const ulong flip = a.flip;
  // Unless distances count, all the words strictly inside a gap have one match.
  const bool ignores_distance = !(LOOKS_BACK && LOOKS_AHEAD) && a.tolerance == ~0ul;
  const ulong end = min((ulong(item) + 1) * a.block, ulong(a.rows));
  Gap gap = {0ul, 0ul, 0u, 0u, 0u, 0u};
  Span known[KNOWN_SPANS];
  for (uint n = 0; n < KNOWN_SPANS; n++) known[n] = Span{0ul, 0ul, 0u, 0u};
  for (ulong i = ulong(item) * a.block; i < end;) {
    const ulong word = needles[i] ^ flip;
    // What lies under a null may be any number.
    const uint group = GROUPED ? min(groups[i], a.last_group) : 0u;
    thread Span& span = known[group % KNOWN_SPANS];
    if (GROUPED && span.group == group && word - span.from < span.count) {
      matches[i++] = span.match;
      continue;
    }
    const bool is_in_next =
        group == gap.group && word >= gap.high && gap.end - gap.above > 1 && word < a.words[gap.above + 1];
    gap = is_in_next ? Gap{gap.high, a.words[gap.above + 1], group, gap.above + 1, gap.first, gap.end}
                     : gap_around(a, group, word);
    const uint place = matched_place(a, gap, word);
    const uint match = a.sources && place != NO_ROW ? a.sources[place] : place;
    matches[i++] = match;
    const bool is_inside = ignores_distance && word > gap.low && word < gap.high;
    const ulong from = is_inside ? gap.low + 1 : word;
    const ulong count = is_inside ? gap.high - from : 1;
    if (GROUPED) span = Span{from, count, group, match};
    while (!GROUPED && i < end && (needles[i] ^ flip) - from < count) matches[i++] = match;
  }
}

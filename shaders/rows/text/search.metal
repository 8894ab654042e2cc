// Searching strings and binaries. Counting, replacing and splitting are written once, over a finder: a type with a
// `next_match` that gives a row's matches from left to right.

#include "rows/text/unicode.metal"

struct TextMatch {
  uint start;
  uint end;
  bool found;
};

// How far a search has come. It passes the end once there are no more matches.
struct SearchPlace {
  ulong at;
  uint matches;
};

namespace text {

inline TextMatch no_match() { return TextMatch{0, 0, false}; }

// An empty match is followed by a step of one character.
template <bool UTF8>
inline TextMatch pass_match(TextMatch match, Bytes s, thread SearchPlace& place) {
  place.at = match.found ? ulong(match.end) + (match.start == match.end) : ulong(s.size) + 1;
  while (UTF8 && match.start == match.end && place.at < s.size && continues(s.data[place.at])) place.at++;
  return match;
}

inline bool stands_at(Bytes s, uint at, Bytes pattern) { return same_bytes(Bytes{s.data + at, pattern.size}, pattern); }

// Tries many places at once, by the pattern's first and last bytes.
inline TextMatch find_literal(Bytes s, Bytes pattern, uint from) {
  if (s.size - from < pattern.size) return no_match();
  if (pattern.size == 0) return TextMatch{from, from, true};
  const uint reach = pattern.size - 1;
#ifdef HAS_BYTE_VECTORS
  for (uint left = s.size - reach - from; left > 0;) {
    const uint count = min(left, 32u);
    uint hits = equal_bytes(load_first<ByteVector>(s.data + from, count), ByteVector{} + pattern.data[0]) &
                equal_bytes(load_first<ByteVector>(s.data + from + reach, count), ByteVector{} + pattern.data[reach]);
    for (hits &= first_bits(count); hits; hits &= hits - 1) {
      const uint at = from + ctz(hits);
      if (stands_at(s, at, pattern)) return TextMatch{at, at + pattern.size, true};
    }
    from += count;
    left -= count;
  }
#else
  const ulong first = ulong(EACH_BYTE) * pattern.data[0];
  const ulong last = ulong(EACH_BYTE) * pattern.data[reach];
  for (uint left = s.size - reach - from; left > 0;) {
    const uint count = min(left, 8u);
    const ulong starts = load_some(s.data + from, count);
    const ulong ends = load_some(s.data + from + reach, count);
    const ulong differs = (starts ^ first) | (ends ^ last);
    for (ulong hits = (differs - ulong(EACH_BYTE)) & ~differs & ulong(HIGH_BITS) >> (64 - 8 * count); hits;
         hits &= hits - 1) {
      const uint at = from + uint(ctz(hits)) / 8;
      if (stands_at(s, at, pattern)) return TextMatch{at, at + pattern.size, true};
    }
    from += count;
    left -= count;
  }
#endif
  return no_match();
}

}  // namespace text

template <bool UTF8>
struct LiteralFinder {
  Bytes pattern;
};

template <bool UTF8>
inline LiteralFinder<UTF8> op_literal_finder(Bytes pattern) {
  return LiteralFinder<UTF8>{pattern};
}

template <bool UTF8>
inline TextMatch next_match(LiteralFinder<UTF8> finder, Bytes s, thread SearchPlace& place) {
  return text::pass_match<UTF8>(text::find_literal(s, finder.pattern, uint(place.at)), s, place);
}

// The last match that ends by `end`.
template <bool UTF8>
inline TextMatch last_match(LiteralFinder<UTF8> finder, Bytes s, uint end) {
  for (; end >= finder.pattern.size && end > 0; end--) {
    const uint start = end - finder.pattern.size;
    if (text::stands_at(s, start, finder.pattern)) return TextMatch{start, end, true};
  }
  return text::no_match();
}

// Finds runs of white space.
template <bool UTF8>
struct SpaceFinder {
  device const int* table;
};

template <bool UTF8>
inline SpaceFinder<UTF8> op_space_finder(device const int* table) {
  return SpaceFinder<UTF8>{table};
}

template <bool UTF8>
inline TextMatch find_spaces(SpaceFinder<UTF8> finder, Bytes s, uint at, bool backwards) {
  TextMatch run = text::no_match();
  while (backwards ? at > 0 : at < s.size) {
    const uint before = at;
    const uint point = backwards ? text::read_previous<UTF8>(s, at) : text::read_next<UTF8>(s, at);
    if (text::kind_of<UTF8>(finder.table, point)[0] & int(text::SPACE)) {
      run = TextMatch{run.found && !backwards ? run.start : min(before, at),
                      run.found && backwards ? run.end : max(before, at), true};
    } else if (run.found) {
      break;
    }
  }
  return run;
}

template <bool UTF8>
inline TextMatch next_match(SpaceFinder<UTF8> finder, Bytes s, thread SearchPlace& place) {
  return text::pass_match<UTF8>(find_spaces(finder, s, uint(place.at), false), s, place);
}

template <bool UTF8>
inline TextMatch last_match(SpaceFinder<UTF8> finder, Bytes s, uint end) {
  return find_spaces(finder, s, end, true);
}

// A regular expression as two deterministic automata; automaton.ts gives the layout. Each step reads one character,
// and says whether a match lay just before it.
template <bool UTF8>
struct RegexFinder {
  device const uint* forward;
  device const uint* backward;
};

template <bool UTF8>
inline RegexFinder<UTF8> op_regex_finder(device const uint* forward, device const uint* backward) {
  return RegexFinder<UTF8>{forward, backward};
}

namespace automaton {

enum : uint {
  STARTS = 0,
  EDGE_CLASS = 4,
  RANGES = 5,
  RANGES_AT = 6,
  FIRST_BYTES = 7,
  SMALL_CLASSES = 8,
  MATCHED = 1,
  DEAD = 0
};

inline uint class_of(device const uint* table, uint point) {
  if (point < 256) return table[SMALL_CLASSES + point];
  device const uint* ranges = table + table[RANGES_AT];
  uint low = 0;
  for (uint high = table[RANGES]; high - low > 1;) {
    const uint middle = (low + high) / 2;
    low = ranges[2 * middle] <= point ? middle : low;
    high = ranges[2 * middle] <= point ? high : middle;
  }
  return ranges[2 * low + 1];
}

// The state to start in, given the byte that the automaton has behind it.
inline uint start_of(device const uint* table, bool at_edge, uint byte) {
  const bool in_word = (byte | 32) - 'a' < 26 || byte - '0' < 10 || byte == '_';
  return table[STARTS + (at_edge ? 0 : byte == '\n' ? 1 : in_word ? 2 : 3)];
}

// The first place from `at` on that holds one of the three low bytes of `wanted`, or else the end.
inline uint skip_to(Bytes s, uint at, uint wanted) {
#ifdef HAS_BYTE_VECTORS
  for (; at < s.size; at += min(s.size - at, 32u)) {
    const ByteVector bytes = load_first<ByteVector>(s.data + at, min(s.size - at, 32u));
    uint hits = 0;
    for (uint byte = 0; byte < 3; byte++) {
      const uchar sought = uchar(wanted >> 8 * byte);
      hits |= equal_bytes(bytes, ByteVector{} + sought);
    }
    if (hits) return at + min(ctz(hits), s.size - at);
  }
#else
  for (; at < s.size; at += min(s.size - at, 8u)) {
    const ulong word = text::word_at(s, at);
    ulong hits = 0;
    for (uint byte = 0; byte < 3; byte++) {
      const ulong differs = word ^ ulong(text::EACH_BYTE) * (wanted >> 8 * byte & 0xff);
      hits |= (differs - ulong(text::EACH_BYTE)) & ~differs & ulong(text::HIGH_BITS);
    }
    if (hits) return at + min(uint(ctz(hits)) / 8, s.size - at);
  }
#endif
  return at;
}

// Where the leftmost match from `at` on ends. With ANY, where it first became certain that there is one.
template <bool UTF8, bool ANY>
inline TextMatch find_end(device const uint* table, Bytes s, uint at) {
  TextMatch match = text::no_match();
  if (table[FIRST_BYTES]) at = skip_to(s, at, table[FIRST_BYTES]);
  uint state = start_of(table, at == 0, at == 0 ? 0 : s.data[at - 1]);
  while (at < s.size) {
    const uint before = at;
    const uint step = table[state + class_of(table, text::read_next<UTF8>(s, at))];
    if (step & MATCHED) match = TextMatch{before, before, true};
    state = step >> 1;
    if (state == DEAD || (ANY && match.found)) return match;
  }
  return table[state + table[EDGE_CLASS]] & MATCHED ? TextMatch{at, at, true} : match;
}

// The first place from `from` on at which a match that ends at `at` starts.
template <bool UTF8>
inline uint find_start(device const uint* table, Bytes s, uint from, uint at) {
  uint start = at;
  for (uint state = start_of(table, at == s.size, at == s.size ? 0 : s.data[at]); state != DEAD && at >= from;) {
    const uint before = at;
    const uint step = table[state + (at == 0 ? table[EDGE_CLASS] : class_of(table, text::read_previous<UTF8>(s, at)))];
    if (step & MATCHED) start = before;
    state = step >> 1;
  }
  return start;
}

}  // namespace automaton

template <bool UTF8>
inline TextMatch next_match(RegexFinder<UTF8> finder, Bytes s, thread SearchPlace& place) {
  TextMatch match = automaton::find_end<UTF8, false>(finder.forward, s, uint(place.at));
  if (match.found) match.start = automaton::find_start<UTF8>(finder.backward, s, uint(place.at), match.end);
  return text::pass_match<UTF8>(match, s, place);
}

// Matches that the host has found: starts and ends in turn.
struct ListedFinder {
  device const uint* bounds;
  uint count;
};

inline ListedFinder op_listed_finder(device const uint* bounds, device const uint* firsts, uint row) {
  return ListedFinder{bounds + 2 * ulong(firsts[row]), firsts[row + 1] - firsts[row]};
}

inline TextMatch next_match(ListedFinder finder, Bytes, thread SearchPlace& place) {
  if (place.matches == finder.count) return text::no_match();
  device const uint* bounds = finder.bounds + 2 * ulong(place.matches++);
  return TextMatch{bounds[0], bounds[1], true};
}

template <typename Finder>
inline TextMatch last_match(Finder, Bytes, uint) {
  return text::no_match();
}

template <typename Finder>
inline TextMatch advance_search(Finder finder, Bytes s, thread SearchPlace& place) {
  return place.at > s.size ? text::no_match() : next_match(finder, s, place);
}

template <typename Place, typename Finder>
inline Place op_find_match(Bytes s, Finder finder) {
  SearchPlace place = {0, 0};
  const TextMatch match = next_match(finder, s, place);
  return match.found ? Place(match.start) : Place(-1);
}

template <typename Finder>
inline bool op_has_match(Bytes s, Finder finder) {
  return op_find_match<long>(s, finder) >= 0;
}

template <bool UTF8>
inline bool op_has_match(Bytes s, RegexFinder<UTF8> finder) {
  return automaton::find_end<UTF8, true>(finder.forward, s, 0).found;
}

inline bool op_starts_with(Bytes s, Bytes pattern) { return s.size >= pattern.size && text::stands_at(s, 0, pattern); }

inline bool op_ends_with(Bytes s, Bytes pattern) {
  return s.size >= pattern.size && text::stands_at(s, s.size - pattern.size, pattern);
}

// The steps of a LIKE pattern without `_`. Each takes a piece of the pattern off the text, or finds that it is not
// there.
struct Unmatched {
  Bytes rest;
  bool fits;
};

inline Unmatched op_like_ends(Bytes s, Bytes start, Bytes end) {
  const bool fits = s.size >= ulong(start.size) + end.size && (start.size == 0 || op_starts_with(s, start)) &&
                    (end.size == 0 || op_ends_with(s, end));
  return Unmatched{fits ? Bytes{s.data + start.size, s.size - start.size - end.size} : s, fits};
}

inline Unmatched op_like_next(Unmatched left, Bytes piece) {
  if (!left.fits) return left;
  const TextMatch match = text::find_literal(left.rest, piece, 0);
  return Unmatched{Bytes{left.rest.data + match.end, left.rest.size - match.end}, match.found};
}

inline bool op_like_fits(Unmatched left) { return left.fits; }

template <typename Count, typename Finder>
inline Count op_count_matches(Bytes s, Finder finder) {
  Count count = 0;
  for (SearchPlace place = {0, 0}; advance_search(finder, s, place).found;) count++;
  return count;
}

// As in RE2, an empty match right after another match is left alone.
template <typename Finder, typename Sink>
inline void op_replace_matches(Bytes s, Finder finder, Bytes replacement, ulong most, thread Sink& out) {
  uint done = 0;
  SearchPlace place = {0, 0};
  for (ulong count = 0; count < most;) {
    const TextMatch match = advance_search(finder, s, place);
    if (!match.found) break;
    if (count > 0 && match.end == done) continue;
    put(out, text::part_of(s, done, match.start));
    put(out, replacement);
    done = match.end;
    count++;
  }
  put(out, text::part_of(s, done, s.size));
}

// Counts the pieces between up to `most` matches that are not empty. With `pieces`, it also notes the row, start and
// end of each there, from place `first` on; `after` is the place after its last.
template <typename Finder>
inline uint op_split_text(Bytes s, Finder finder, ulong most, bool backwards, device uint* pieces, uint row, int first,
                          int after) {
  uint count = 0;
  uint start = 0;
  uint end = s.size;
  for (SearchPlace place = {0, 0};; count++) {
    TextMatch match = text::no_match();
    while (count < most && match.start == match.end) {
      match = backwards ? last_match(finder, s, end) : advance_search(finder, s, place);
      if (!match.found) break;
    }
    if (pieces) {
      device uint* piece = pieces + 3 * ulong(backwards ? uint(after) - 1 - count : uint(first) + count);
      piece[0] = row;
      piece[1] = match.found && backwards ? match.end : start;
      piece[2] = match.found && !backwards ? match.start : end;
    }
    if (!match.found) return count + 1;
    start = backwards ? start : match.end;
    end = backwards ? match.start : end;
  }
}

inline uint op_piece_row(device const uint* pieces, uint n) { return pieces[3 * ulong(n)]; }

inline Bytes op_piece_of(Bytes s, device const uint* pieces, uint n) {
  return text::part_of(s, pieces[3 * ulong(n) + 1], pieces[3 * ulong(n) + 2]);
}

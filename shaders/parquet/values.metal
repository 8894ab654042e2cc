// Plain and dictionary pages become Arrow's values, without gaps for nulls; `spread` then makes the gaps.
// A value is WORDS words of the type Word, or `width` bytes if WORDS is 0. With VIEWS, it is a view into the pages.

#include "parquet/runs.metal"

struct Args {
  device const uchar* bytes;
  device const uchar* rewritten;
  device const Page* pages;
  device atomic_uint* fault;
  device const Word* dictionary;
  device Word* values;
  // How a plain value is stored, and in how many bytes. A width of 0 means that each has its size before it.
  uint form;
  uint width;
  // Set if there are too many values to stay in a CPU's cache.
  uint streams;
  // For `decode_chosen`: the numbers of the values to decode, ascending.
  device const uint* chosen;
  uint chosen_count;

  device const Word* dense;
  device const uint* bitmap;
  // By word of the bitmap, the bits that are set before it.
  device const uint* starts;
  uint slots;
};

// As `Form` in src/io/parquet/decode/values.ts.
enum : uint { LITTLE_END, BIG_END, INT96_NANOSECONDS, INT96_MICROSECONDS };

// On the CPU this much is copied in one instruction.
struct Value {
  Word word[WORDS > 0 ? WORDS : 1];
};

inline uint words_in(constant Args& a) { return WORDS > 0 ? uint(WORDS) : a.width; }
inline uint values_in(constant Args& a) { return WORDS > 0 ? 1 : a.width; }

#ifndef HAS_STREAMING_STORES
inline void store_streaming(device Word* to, Word word) { *to = word; }
#endif

inline void copy_value(constant Args& a, device Word* to, ulong place, device const Word* from, ulong source) {
  const uint n = values_in(a);
  for (uint k = 0; k < n; k++) {
    reinterpret_cast<device Value*>(to)[place * n + k] = reinterpret_cast<device const Value*>(from)[source * n + k];
  }
}

// The low words of an integer, and its sign in the rest.
template <bool STREAMS = false>
inline void put_integer(device Word* to, ulong place, long number) {
  for (uint k = 0; k < WORDS; k++) {
    const Word word = Word(k == 0 ? number : number >> 63);
    if (STREAMS)
      store_streaming(to + place * WORDS + k, word);
    else
      to[place * WORDS + k] = word;
  }
}

inline ulong reversed_bytes(ulong x) {
  x = x << 32 | x >> 32;
  x = (x & 0x0000ffff0000fffful) << 16 | (x >> 16 & 0x0000ffff0000fffful);
  return (x & 0x00ff00ff00ff00fful) << 8 | (x >> 8 & 0x00ff00ff00ff00fful);
}

// A decimal's digits, as a two's complement integer of one byte or more.
inline void put_big_endian(device Word* to, ulong place, Bytes bytes) {
  const long top = long(reversed_bytes(load_eight(bytes.data)));
  for (uint k = 0; k < WORDS; k++) {
    const long left = long(bytes.size) - 8 * k;
    const long partial = top >> (left > 0 && left < 8 ? 64 - 8 * left : 63);
    to[place * WORDS + k] = Word(left >= 8 ? long(reversed_bytes(load_eight(bytes.data + left - 8))) : partial);
  }
}

// Nanoseconds of the day, then the Julian day. Spark overflows when it writes the most distant dates, and arithmetic
// that wraps undoes that.
inline long int96_instant(device const uchar* at, long nanoseconds_per_unit) {
  const ulong days = ulong(long(int(load_four(at + 8))) - 2440588);
  return long(days * ulong(86400000000000 / nanoseconds_per_unit) + ulong(long(load_eight(at)) / nanoseconds_per_unit));
}

// The team steps over TEAM values, and then each member decodes the one that it noted.
inline uint decode_byte_arrays(constant Args& a, Page page, device const uchar* base, uint lane) {
  Section in = {base + page.values, page.values_size};
  for (uint first = 0; first < page.count; first += TEAM) {
    Bytes mine = {in.at, 0};
    for (uint j = 0; j < TEAM && first + j < page.count; j++) {
      Bytes bytes;
      if (!read_byte_array(in, bytes)) return PAGE_CUT_SHORT;
      if (j == lane) mine = bytes;
    }
    if (first + lane >= page.count) break;
    const ulong place = ulong(page.first_value) + first + lane;
    if (VIEWS) {
      put_view(a.values, place, mine, uint(page.encoding == PAGE_REWRITTEN), base);
    } else {
      if (mine.size == 0 || mine.size > 32) return PAGE_BAD_LENGTH;
      put_big_endian(a.values, place, mine);
    }
  }
  return PAGE_SOUND;
}

inline uint decode_plain(constant Args& a, Page page, uint lane) {
  device const uchar* base = page.encoding == PAGE_REWRITTEN ? a.rewritten : a.bytes;
  // A GPU leaves them to parquet/strings.metal.
  if (VIEWS && TEAM > 1) return PAGE_SOUND;
  if (VIEWS || a.width == 0) return decode_byte_arrays(a, page, base, lane);
  if (ulong(page.count) * a.width > page.values_size) return PAGE_CUT_SHORT;
  device const uchar* from = base + page.values;
  device Word* to = a.values + ulong(page.first_value) * words_in(a);
  const ulong count = page.count;
  if (WORDS == 0) {
    for (ulong i = lane, end = count * a.width; i < end; i += TEAM) to[i] = from[i];
  } else if (a.form == BIG_END) {
    for (ulong i = lane; i < count; i += TEAM) put_big_endian(to, i, Bytes{from + i * a.width, a.width});
  } else if (a.form == LITTLE_END && a.width == 4) {
    for (ulong i = lane; i < count; i += TEAM) put_integer(to, i, int(load_four(from + i * 4)));
  } else if (a.form == LITTLE_END) {
    for (ulong i = lane; i < count; i += TEAM) put_integer(to, i, long(load_eight(from + i * 8)));
  } else if (sizeof(Value) == 8) {
    for (ulong i = lane; i < count; i += TEAM) {
      device const uchar* at = from + i * 12;
      const long microseconds = int96_instant(at, 1000);
      const long instant = a.form == INT96_NANOSECONDS ? int96_instant(at, 1) : microseconds;
      // The two differ by more than their rounding only if the nanoseconds have wrapped.
      if (a.form == INT96_NANOSECONDS && ulong(instant / 1000) - ulong(microseconds) + 1 > 2) return PAGE_DISTANT_DATE;
      put_integer(to, i, instant);
    }
  }
  return PAGE_SOUND;
}

// A dictionary of little-endian values that are STORED bytes wide is read from its own page, which saves a pass and,
// for a decimal, half of the cache. With STORED 0, it has been decoded into `a.dictionary`.
template <uint STORED, bool STREAMS>
inline void put_entry(constant Args& a, device Word* to, ulong place, Page page, ulong index) {
  device const uchar* stored = a.bytes + page.stored_dictionary + index * STORED;
  if (STORED == 0) copy_value(a, to, place, a.dictionary, page.dictionary_start + index);
  if (STORED == 4) put_integer<STREAMS>(to, place, int(load_four(stored)));
  if (STORED == 8) put_integer<STREAMS>(to, place, long(load_eight(stored)));
}

// Finds a page's runs of dictionary indices, and the bits of each index.
inline uint start_indices(constant Args& a, Page page, uint stored, thread Section& in, thread uint& width) {
  in = Section{a.bytes + page.values, page.values_size};
  if (in.size == 0 || ulong(page.dictionary_size) * stored > page.stored_dictionary_size) return PAGE_CUT_SHORT;
  width = in.at[0];
  skip_bytes(in, 1);
  return width > 32 || page.dictionary_size == 0 ? PAGE_BAD_INDEX : PAGE_SOUND;
}

template <uint STORED, bool STREAMS>
inline uint decode_indices(constant Args& a, Page page, uint lane) {
  Section in;
  uint width;
  const uint found = start_indices(a, page, STORED, in, width);
  if (found != PAGE_SOUND) return found;
  const uint last = page.dictionary_size - 1;
  NumberRun run;
  for (uint done = 0; done < page.count; done += run.count) {
    if (!next_run(in, width, page.count - done, run)) return PAGE_CUT_SHORT;
    if (run.repeated > last) return PAGE_BAD_INDEX;
    device Word* to = a.values + (ulong(page.first_value) + done) * words_in(a);
    const ulong count = run.count;
    if (!run.is_packed) {
      for (ulong i = lane; i < count; i += TEAM) put_entry<STORED, STREAMS>(a, to, i, page, run.repeated);
      continue;
    }
    ulong i = lane;
    // The CPU takes four narrow indices from each load.
    for (const ulong mask = (1ul << width) - 1; TEAM == 1 && width <= 14 && i + 4 <= count; i += 4) {
      ulong bits = load_eight(run.packed + i * width / 8) >> i * width % 8;
      for (uint j = 0; j < 4; j++, bits >>= width) {
        if ((bits & mask) > last) return PAGE_BAD_INDEX;
        put_entry<STORED, STREAMS>(a, to, i + j, page, bits & mask);
      }
    }
    for (; i < count; i += TEAM) {
      const uint index = packed_number(run.packed, width, i);
      if (index > last) return PAGE_BAD_INDEX;
      put_entry<STORED, STREAMS>(a, to, i, page, index);
    }
  }
  return PAGE_SOUND;
}

inline uint decode_page(constant Args& a, Page page, uint lane) {
  if (page.encoding != PAGE_DICTIONARY) return decode_plain(a, page, lane);
  if (VIEWS || WORDS == 0 || a.form != LITTLE_END || (a.width != 4 && a.width != 8)) {
    return decode_indices<0, false>(a, page, lane);
  }
  if (TEAM == 1 && sizeof(Word) >= 4 && a.streams) {
    return a.width == 4 ? decode_indices<4, true>(a, page, lane) : decode_indices<8, true>(a, page, lane);
  }
  return a.width == 4 ? decode_indices<4, false>(a, page, lane) : decode_indices<8, false>(a, page, lane);
}

// Per value: the dictionary that turns each index into itself.
PER_ITEM number_values(constant Args& a, Index item) { a.values[item] = Word(item); }

// A team for each page.
PER_ITEM decode_values(constant Args& a, Index item) {
  const Page page = a.pages[item / TEAM];
  if (page.count == 0) return;
  report_page(a.fault, decode_page(a, page, item % TEAM));
#ifdef HAS_STREAMING_STORES
  finish_streaming();
#endif
}

// How many of the chosen values come before this one.
inline uint chosen_before(constant Args& a, ulong value) {
  uint low = 0;
  for (uint high = a.chosen_count; low < high;) {
    const uint middle = low + (high - low) / 2;
    if (a.chosen[middle] < value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// These three write the places from `place` to `end` of the result, whose values all lie in the page.
template <uint STORED>
inline uint choose_indices(constant Args& a, Page page, uint place, uint end) {
  Section in;
  uint width;
  const uint found = start_indices(a, page, STORED, in, width);
  if (found != PAGE_SOUND) return found;
  NumberRun run;
  for (uint done = 0; place < end; done += run.count) {
    if (!next_run(in, width, page.count - done, run)) return PAGE_CUT_SHORT;
    for (uint i = 0; place < end && (i = a.chosen[place] - page.first_value - done) < run.count; place++) {
      const uint index = run.is_packed ? packed_number(run.packed, width, i) : run.repeated;
      if (index >= page.dictionary_size) return PAGE_BAD_INDEX;
      put_entry<STORED, false>(a, a.values, place, page, index);
    }
  }
  return PAGE_SOUND;
}

inline uint choose_views(constant Args& a, Page page, uint place, uint end) {
  Section in = {a.bytes + page.values, page.values_size};
  for (uint value = page.first_value; place < end; value++) {
    Bytes bytes;
    if (!read_byte_array(in, bytes)) return PAGE_CUT_SHORT;
    if (value == a.chosen[place]) put_view(a.values, place++, bytes, 0, a.bytes);
  }
  return PAGE_SOUND;
}

inline uint choose_numbers(constant Args& a, Page page, uint place, uint end) {
  if (ulong(page.count) * a.width > page.values_size) return PAGE_CUT_SHORT;
  for (; place < end; place++) {
    device const uchar* at = a.bytes + page.values + ulong(a.chosen[place] - page.first_value) * a.width;
    put_integer(a.values, place, a.width == 4 ? long(int(load_four(at))) : long(load_eight(at)));
  }
  return PAGE_SOUND;
}

inline uint choose_in_page(constant Args& a, Page page, uint place, uint end) {
  if (page.encoding != PAGE_DICTIONARY)
    return VIEWS ? choose_views(a, page, place, end) : choose_numbers(a, page, place, end);
  if (VIEWS || a.width == 0) return choose_indices<0>(a, page, place, end);
  return a.width == 4 ? choose_indices<4>(a, page, place, end) : choose_indices<8>(a, page, place, end);
}

// Per page, on the CPU: only the chosen values, which are views, codes or little-endian numbers.
PER_ITEM decode_chosen(constant Args& a, Index item) {
  if (TEAM > 1 || WORDS == 0) return;
  const Page page = a.pages[item];
  const uint place = chosen_before(a, page.first_value);
  const uint end = chosen_before(a, ulong(page.first_value) + page.count);
  if (place < end) report_page(a.fault, choose_in_page(a, page, place, end));
}

// Each word of the bitmap has a team of WORD_TEAM. Nulls get zeros.
PER_ITEM spread(constant Args& a, Index item) {
  const ulong first = ulong(item / WORD_TEAM) * 32;
  const uint word = a.bitmap[item / WORD_TEAM];
  const ulong start = a.starts[item / WORD_TEAM];
  const uint n = values_in(a);
  device const Value* dense = reinterpret_cast<device const Value*>(a.dense);
  device Value* values = reinterpret_cast<device Value*>(a.values);
  for (uint j = item % WORD_TEAM, end = uint(min(32ul, a.slots - first)); j < end; j += WORD_TEAM) {
    // A null reads the value after it, of which there is a spare one at the end, and masks it. That saves a branch.
    const ulong source = start + popcount(word & ((1u << j) - 1));
    const Word mask = Word(0 - ulong(word >> j & 1));
    for (uint k = 0; k < n; k++) {
      Value value = dense[source * n + k];
      for (uint w = 0; w < sizeof(Value) / sizeof(Word); w++) value.word[w] &= mask;
      values[(first + j) * n + k] = value;
    }
  }
}

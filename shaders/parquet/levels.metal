// Levels and booleans become a byte each, and from those come bitmaps and the offsets of lists.

#include "parquet/runs.metal"

struct Args {
  device const uchar* bytes;
  device const Page* pages;
  device atomic_uint* fault;
  device uchar* unpacked;
  uint width;

  // By entry. A column without lists has no repetitions.
  device const uchar* definitions;
  device const uchar* repetitions;
  uint entries;

  device uint* bitmap;
  device uint* counts;
  uint least;

  // An array's slots are the entries that repeat at `repetition` or further out, and are defined to `definition`.
  uint repetition;
  uint definition;
  // By tile, the slots before it, and the slots of the list's items before it.
  device const uint* starts;
  device const uint* item_starts;
  // The definition level that an entry needs to be an item of the list.
  uint item_definition;
  device uint* offsets;

  // Of a list of fixed size: that size, its offsets as if it had none, and where each item comes from.
  uint size;
  device const uint* validity;
  device const uint* stored_offsets;
  device uint* sources;
};

inline void unpack_bits(device const uchar* packed, uint width, uint count, device uchar* to, uint lane) {
  for (Index group = lane; group < count / 8; group += TEAM) {
    const ulong bits = load_eight(packed + ulong(group) * width);
    for (uint j = 0; j < 8; j++) to[group * 8 + j] = uchar(bits >> j * width & ((1u << width) - 1));
  }
  for (uint i = count / 8 * 8 + lane; i < count; i += TEAM) to[i] = uchar(packed_number(packed, width, i));
}

inline uint unpack_runs(Section in, uint width, uint count, device uchar* to, uint lane) {
  NumberRun run;
  for (uint done = 0; done < count; done += run.count) {
    if (!next_run(in, width, count - done, run)) return PAGE_CUT_SHORT;
    if (!run.is_packed) {
      const uchar repeated = uchar(run.repeated);
      for (Index i = lane, end = run.count; i < end; i += TEAM) to[done + i] = repeated;
    } else if (width == 1) {
      // With a constant width the loop over a group's numbers becomes a few instructions.
      unpack_bits(run.packed, 1, run.count, to + done, lane);
    } else {
      unpack_bits(run.packed, width, run.count, to + done, lane);
    }
  }
  return PAGE_SOUND;
}

// The next three take a team for each page.

PER_ITEM unpack_definitions(constant Args& a, Index item) {
  const Page page = a.pages[item / TEAM];
  const Section in = {a.bytes + page.definitions, page.definitions_size};
  report_page(a.fault, unpack_runs(in, a.width, page.entries, a.unpacked + page.first_entry, item % TEAM));
}

PER_ITEM unpack_repetitions(constant Args& a, Index item) {
  const Page page = a.pages[item / TEAM];
  const Section in = {a.bytes + page.repetitions, page.repetitions_size};
  report_page(a.fault, unpack_runs(in, a.width, page.entries, a.unpacked + page.first_entry, item % TEAM));
}

PER_ITEM unpack_booleans(constant Args& a, Index item) {
  const Page page = a.pages[item / TEAM];
  if (page.count == 0) return;
  Section in = {a.bytes + page.values, page.values_size};
  device uchar* to = a.unpacked + page.first_value;
  Bytes runs;
  if (page.encoding == PAGE_PLAIN && page.count <= in.size * 8) {
    unpack_bits(in.at, 1, page.count, to, item % TEAM);
  } else if (page.encoding == PAGE_RLE && read_byte_array(in, runs)) {
    report_page(a.fault, unpack_runs(Section{runs.data, runs.size}, 1, page.count, to, item % TEAM));
  } else {
    report_page(a.fault, PAGE_CUT_SHORT);
  }
}

inline uint bits_at_least(device const uchar* levels, uint count, uint least) {
  uint word = 0;
  for (uint j = 0; j < count; j++) word |= uint(levels[j] >= least) << j;
  return word;
}

// Per word of the bitmap: a bit is set where `definitions` has at least `least`. It also counts the word's set bits.
PER_ITEM pack_levels(constant Args& a, Index item) {
  device const uchar* levels = a.definitions + ulong(item) * 32;
  const uint left = a.entries - uint(item) * 32;
  const uint word = left >= 32 ? bits_at_least(levels, 32, a.least) : bits_at_least(levels, left, a.least);
  a.bitmap[item] = word;
  if (a.counts) a.counts[item] = popcount(word);
}

// The next two take a tile of entries each.

inline ulong tile_end(constant Args& a, Index tile) { return min((ulong(tile) + 1) * TILE_ENTRIES, ulong(a.entries)); }

inline bool is_slot(constant Args& a, ulong entry, uint repetition, uint definition) {
  return (a.repetitions[entry] <= repetition) & (a.definitions[entry] >= definition);
}

PER_ITEM count_slots(constant Args& a, Index tile) {
  uint count = 0;
  for (ulong entry = ulong(tile) * TILE_ENTRIES, end = tile_end(a, tile); entry < end; entry++) {
    count += uint(is_slot(a, entry, a.repetition, a.definition));
  }
  a.counts[tile] = count;
}

// Writes each slot's definition level to `unpacked`, and if the slots are lists, their offsets.
PER_ITEM place_slots(constant Args& a, Index tile) {
  uint slot = a.starts[tile];
  uint item = a.offsets ? a.item_starts[tile] : 0;
  const ulong end = tile_end(a, tile);
  for (ulong entry = ulong(tile) * TILE_ENTRIES; entry < end; entry++) {
    if (is_slot(a, entry, a.repetition, a.definition)) {
      if (a.offsets) a.offsets[slot] = item;
      a.unpacked[slot++] = a.definitions[entry];
    }
    item += uint(is_slot(a, entry, a.repetition + 1, a.item_definition));
  }
  if (a.offsets && end == a.entries) a.offsets[slot] = item;
}

// The file has no items for a null list, but an Arrow list of fixed size has. The last two kernels mend that.

inline bool has_items(constant Args& a, ulong list) { return !a.validity || bit_of(a.validity[list / 32], list % 32); }

PER_ITEM check_sizes(constant Args& a, Index list) {
  const uint size = a.stored_offsets[ulong(list) + 1] - a.stored_offsets[list];
  if (a.stored_offsets[0] != 0 || size != (has_items(a, list) ? a.size : 0)) report_page(a.fault, PAGE_BAD_LIST);
}

// Per item of the result. `unpacked` gets whether the file has it.
PER_ITEM find_items(constant Args& a, Index item) {
  const ulong list = item / a.size;
  a.unpacked[item] = uchar(has_items(a, list));
  a.sources[item] = has_items(a, list) ? a.stored_offsets[list] + uint(item % a.size) : 0;
}

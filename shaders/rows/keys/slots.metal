// The table that gives equal keys the same slot. An entry is one word, the first row with its key, since Metal's
// atomics are relaxed and anything stored beside it could be read before it was written. An empty one is NO_ROW.
//
// A narrow integer's slot is its place in the range. Other keys are hashed and probe linearly. The bits of their
// entries outside `row_mask` hold part of the hash, which spares most comparisons with other keys' rows.

#include "rows/keys/keys.metal"

// Adds a key's place in its range to the slot so far. Null has the last place.
template <typename T>
inline uint op_range_slot(Maybe<uint> slot, Maybe<T> key, ulong lowest, uint places) {
  return slot.value * places + (key.valid ? uint(ulong(key.value) - lowest) : places - 1);
}

template <typename T>
inline uint op_first_range_slot(Maybe<T> key, ulong lowest, uint places) {
  return op_range_slot(maybe(0u, true), key, lowest, places);
}

// The same in 64 bits.
template <typename T>
inline ulong op_wide_range_slot(Maybe<ulong> slot, Maybe<T> key, ulong lowest, ulong places) {
  return slot.value * places + (key.valid ? ulong(key.value) - lowest : places - 1);
}

inline Wide<2> op_two_words(ulong low, ulong high) { return Wide<2>{{low, high}}; }

inline uint op_line_of_slot(uint slot) { return slot / 16; }

inline uint home_slot(ulong hash, uint slots) { return uint((hash >> 32) * slots >> 32); }
inline uint next_slot(uint slot, uint slots) { return slot + 1 == slots ? 0 : slot + 1; }

inline bool may_hold(uint entry, ulong hash, uint row_mask) {
  return (entry != NO_ROW) & ((entry ^ uint(hash)) <= row_mask);
}

// In a table at most three quarters full, so long a run is all but impossible.
enum : uint { MOST_PROBES = 512 };

// Enters a row, and returns its slot. In a table that was sized by an estimate, a long run of probes sets `full`
// instead, after which the whole pass is void.
template <typename Args, typename Key>
inline uint enter_row(constant Args& a, Key key, ulong hash, uint row) {
  const uint own = (uint(hash) & ~a.row_mask) | row;
  for (uint slot = home_slot(hash, a.slots), probes = 1;; slot = next_slot(slot, a.slots), probes++) {
    // A slot's key never changes, so any of its rows will do.
    uint entry = peek_word(a.entries + slot);
    if (entry == NO_ROW) entry = compare_swap(a.entries + slot, NO_ROW, own);
    if (entry == NO_ROW) return slot;
    if (may_hold(entry, hash, a.row_mask) && same_key(key, row_at(a, entry & a.row_mask).v0)) {
      if (own < entry) fetch_min(a.entries + slot, own);
      return slot;
    }
    if (probes % 16 == 0 && a.full && (probes == MOST_PROBES || load_word(a.full))) {
      // Stores to one word take turns, so only the rows that find it out make one.
      if (probes == MOST_PROBES) store_word(a.full, 1);
      return slot;
    }
  }
}

// What a table holds for a slot. The slot of a dropped row can be anything.
inline uint op_slot_entry(device const uint* entries, uint slot, uint slots, uint mask) {
  return entries[min(slot, slots - 1)] & mask;
}

inline bool op_is_own_row(uint first, uint row) { return first == row; }
inline uint op_bit_count(uint word) { return popcount(word); }

// How many groups start before the row `first`, which for a kept row is no later than the row itself.
inline uint op_group_of(uint first, uint row, device const uint* marks, device const uint* ranks) {
  first = min(first, row);
  return ranks[first / 32] + popcount(marks[first / 32] & ((1u << first % 32) - 1));
}

// The rest find a key in a finished table, and give the first row that has it.

template <typename T>
inline Maybe<uint> op_find_in_range(T key, device const uint* entries, uint slots, ulong lowest) {
  const ulong place = ulong(key) - lowest;
  const uint entry = entries[uint(min(place, ulong(slots - 1)))];
  return maybe(entry, (place < slots) & (entry != NO_ROW));
}

template <typename Offset>
struct StoredBytes {
  device const Offset* offsets;
  device const uchar* data;
};

template <typename T>
inline T stored_key(device const T* keys, uint row) {
  return keys[row];
}
template <typename Offset>
inline Bytes stored_key(StoredBytes<Offset> keys, uint row) {
  return bytes_at(keys.offsets, keys.data, row);
}

template <typename T, typename Stored>
inline Maybe<uint> op_find_hashed(T key, device const uint* entries, uint slots, uint row_mask, Stored stored) {
  const ulong hash = hash_key(0, key);
  for (uint slot = home_slot(hash, slots);; slot = next_slot(slot, slots)) {
    const uint entry = entries[slot];
    if (entry == NO_ROW) return maybe(0u, false);
    if (may_hold(entry, hash, row_mask) && same_key(key, stored_key(stored, entry & row_mask))) {
      return maybe(entry & row_mask, true);
    }
  }
}

template <typename Offset>
inline Maybe<uint> op_find_hashed(Bytes key, device const uint* entries, uint slots, uint row_mask,
                                  device const Offset* offsets, device const uchar* data) {
  return op_find_hashed(key, entries, slots, row_mask, StoredBytes<Offset>{offsets, data});
}

// For so few keys that they need no table.
template <typename T, typename Stored>
inline Maybe<uint> op_find_among(T key, uint rows, Stored stored) {
  for (uint row = 0; row < rows; row++) {
    if (same_key(key, stored_key(stored, row))) return maybe(row, true);
  }
  return maybe(0u, false);
}

template <typename Offset>
inline Maybe<uint> op_find_among(Bytes key, uint rows, device const Offset* offsets, device const uchar* data) {
  return op_find_among(key, rows, StoredBytes<Offset>{offsets, data});
}

inline ulong op_is_taken(uint entry) { return entry != NO_ROW; }

// `for_null` is where the set has a null that counts, or -1.
inline Maybe<int> op_index_in(Maybe<uint> found, Maybe<bool> has_value, int for_null) {
  return maybe(has_value.value ? int(found.value) : for_null, found.valid | (!has_value.value & (for_null >= 0)));
}

inline bool op_is_in(Maybe<uint> found, Maybe<bool> has_value, int for_null) {
  return op_index_in(found, has_value, for_null).valid;
}

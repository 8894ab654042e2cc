// Enters each row in the shared hash table, for keys that repeat often. The output is the row's keys, six at most.
// Each thread remembers the slots of the keys that it has met. It takes its tasks in order, so a row whose keys it
// remembers is not their first.

#include "cpu/signatures.metal"
#include "rows/keys/slots.metal"

struct Args {
  device atomic_uint* entries;
  device atomic_uint* full;
  // That of a dropped row is left as it is.
  device uint* slot_of_row;
  // For each thread, `memos` + MEMO_PROBES of them, zeroed.
  device ulong* memo;
  uint memos;
  uint slots;
  uint row_mask;
  uint rows;
};

enum : uint { WORDS = WordsOfKey<Value0>::COUNT, TOO_LONG = ~0u };

struct Memo {
  ulong words[WORDS];
  uint shape;
  uint slot;
};

inline bool holds(const Memo& memo, const Memo& wanted) {
  ulong differs = memo.shape ^ wanted.shape;
  for (uint i = 0; i < WORDS; i++) differs |= memo.words[i] ^ wanted.words[i];
  return differs == 0;
}

// Writes the keys out, and returns the place of the first memo that may hold them. Keys too long for that get a shape
// that none has.
inline ulong sign(constant Args& a, Value0 keys, Memo& wanted) {
  bool whole = true;
  const uint shape = sign_keys(keys, wanted.words, whole);
  wanted.shape = whole ? shape : uint(TOO_LONG);
  ulong hash = shape;
  for (uint i = 0; i < WORDS; i += 2)
    hash = folded_product(hash ^ wanted.words[i], i + 1 < WORDS ? wanted.words[i + 1] : 0);
  return mulhi(hash * 0x9e3779b97f4a7c15ul, ulong(a.memos));
}

NO_INLINE uint find_slowly(constant Args& a, uint row, Memo* own) {
  Value0 keys = row_at(a, row).v0;
  Memo wanted;
  Memo* memo = own + sign(a, keys, wanted);
  const Memo* last = wanted.shape == TOO_LONG ? memo : memo + MEMO_PROBES;
  for (; memo < last && memo->shape != 0; memo++) {
    if (holds(*memo, wanted)) return memo->slot;
  }
  wanted.slot = enter_row(a, keys, hash_key(0, keys), row);
  if (memo < last) *memo = wanted;
  return wanted.slot;
}

inline uint kept_in(constant Args& a, Tile tile, Index base, uint count) {
  uint kept = 0;
  uint faults = 0;
  INDEPENDENT for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
    kept |= uint(row.keep) << j;
    faults |= row.fault;
  }
  if (faults) report_faults(a, base, count);
  return kept;
}

// Sorted keys come in long runs, which need no hash. Returns the rows that are left after the run.
inline uint follow_run(constant Args& a, Tile tile, Index base, uint kept, const Memo& run) {
  for (; kept; kept &= kept - 1) {
    const uint j = __builtin_ctz(kept);
    Memo keys;
    sign(a, row_in(a, tile, base + j, j).v0, keys);
    if (!holds(run, keys)) break;
    a.slot_of_row[base + j] = run.slot;
  }
  return kept;
}

// Takes and returns the memo that the rows have ended with. Only the address of `copy` is taken, so the loops keep
// their values in registers.
inline const Memo* enter_tile(constant Args& a, constant Args& copy, Index base, uint count, Memo* own,
                              const Memo* last) {
  Tile tile = tile_at(a, base, count);
  const uint kept = follow_run(a, tile, base, kept_in(a, tile, base, count), Memo(*last));
  Memo wanted[PREFETCHES ? 32 : 1];
  Memo* homes[32];
  for (uint rest = PREFETCHES ? kept : 0; rest; rest &= rest - 1) {
    const uint j = __builtin_ctz(rest);
    __builtin_prefetch(homes[j] = own + sign(a, row_in(a, tile, base + j, j).v0, wanted[j]));
  }
  uint unknown = 0;
  for (uint rest = kept; rest; rest &= rest - 1) {
    const uint j = __builtin_ctz(rest);
    Memo& keys = wanted[PREFETCHES ? j : 0];
    last = PREFETCHES ? homes[j] : own + sign(a, row_in(a, tile, base + j, j).v0, keys);
    a.slot_of_row[base + j] = last->slot;
    unknown |= uint(!holds(*last, keys)) << j;
  }
  for (; unknown; unknown &= unknown - 1) {
    a.slot_of_row[base + ctz(unknown)] = find_slowly(copy, base + ctz(unknown), own);
  }
  return last;
}

PER_TASK enter_rows(constant Args& a, Task task) {
  const Index tiles = (Index(a.rows) + 31) / 32;
  const Index end = min(share_end(task, tiles) * 32, Index(a.rows));
  Memo* own = reinterpret_cast<Memo*>(a.memo) + ulong(task.worker) * (a.memos + MEMO_PROBES);
  Args copy = a;
  const Memo* last = own;
  for (Index base = share_start(task, tiles) * 32; base < end; base += 32) {
    if (a.full && load_word(a.full)) return;
    last =
        end - base >= 32 ? enter_tile(a, copy, base, 32, own, last) : enter_tile(a, copy, base, end - base, own, last);
  }
}

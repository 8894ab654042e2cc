// A row of any number of stored keys, each a word or a string. With it, one generic kernel hashes or compares any mix
// of keys.

#include "rows/keys/keys.metal"
#include "rows/keys/order.metal"

enum : uint { WORD_PART, TEXT_PART, DESCENDING_TEXT_PART };

struct StoredRow {
  // For each part, its values and then its validity, which may be absent.
  device const Piece* buffers;
  device const uint* kinds;
  uint parts;
  uint row;
};

inline StoredRow op_stored_row(device const Piece* buffers, device const uint* kinds, uint parts, uint row) {
  return StoredRow{buffers, kinds, parts, row};
}

// Equal keys get equal words.
template <typename T>
inline ulong op_key_word(T x) {
  return key_word(x);
}

inline bool has_part(StoredRow x, uint part) { return load_validity(x.buffers[part * 2 + 1].data, x.row, 1) & 1; }

template <typename T>
inline T part_of(StoredRow x, uint part) {
  return reinterpret_cast<device const T*>(x.buffers[part * 2].data)[x.row];
}

inline ulong hash_key(ulong hash, StoredRow x) {
  for (uint part = 0; part < x.parts; part++) {
    if (!has_part(x, part)) {
      hash = mix_word(hash + part, 0x6c6c756e6c6c756eul);
    } else {
      hash = x.kinds[part] == WORD_PART ? mix_word(hash, part_of<ulong>(x, part))
                                        : hash_key(hash, part_of<Bytes>(x, part));
    }
  }
  return hash;
}

inline bool same_key(StoredRow x, StoredRow y) {
  for (uint part = 0; part < x.parts; part++) {
    const bool valid = has_part(x, part);
    if (valid != has_part(y, part)) return false;
    if (!valid) continue;
    const bool same = x.kinds[part] == WORD_PART ? part_of<ulong>(x, part) == part_of<ulong>(y, part)
                                                 : same_key(part_of<Bytes>(x, part), part_of<Bytes>(y, part));
    if (!same) return false;
  }
  return true;
}

// As in COMPARE_OUTPUT, a part that is null in either row says nothing.
inline int compare_parts(StoredRow x, StoredRow y) {
  for (uint part = 0; part < x.parts; part++) {
    if (!has_part(x, part) || !has_part(y, part)) continue;
    const uint kind = x.kinds[part];
    const int order = kind == WORD_PART ? compare_parts(part_of<ulong>(x, part), part_of<ulong>(y, part))
                                        : compare_bytes(part_of<Bytes>(x, part), part_of<Bytes>(y, part));
    if (order) return kind == DESCENDING_TEXT_PART ? -order : order;
  }
  return 0;
}

#ifdef COLD
// Asks for the row's values ahead of a comparison.
inline void touch(StoredRow x) {
  for (uint part = 0; part < x.parts; part++) {
    __builtin_prefetch(x.buffers[part * 2].data + ulong(x.row) * (x.kinds[part] == WORD_PART ? 8 : 16));
  }
  __asm__ volatile("");
}
#endif

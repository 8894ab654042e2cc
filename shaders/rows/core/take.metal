// Row functions for taking rows from types that have children.

#include "rows/core/selection.metal"
#include "rows/core/values.metal"

// A null list may cover items, which are not taken.
inline uint op_taken_size(Maybe<Range> list) { return list.valid ? uint(list.value.size) : 0u; }
inline uint op_taken_start(Maybe<Range> list) { return list.valid ? uint(list.value.start) : 0u; }

inline uint op_fixed_parent(uint item, uint size) { return item / size; }
inline uint op_fixed_item(Range list, uint item, uint size) { return uint(list.start) + item % size; }

inline bool op_has_code(int8_t code, int8_t wanted) { return code == wanted; }

inline int op_member_offset(bool is_member, device const uint* mask, device const uint* starts, uint row,
                            int otherwise) {
  return is_member ? int(rank_of(mask, starts, row)) : otherwise;
}

// `next` is null after the last row.
inline bool op_ends_run(Maybe<uint> run, Maybe<uint> next) { return !next.valid || run.value != next.value; }

inline uint op_next_row(uint row) { return row + 1; }

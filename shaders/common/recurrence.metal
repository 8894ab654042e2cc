// The linear recurrence s[i] = factors[i] * s[i - 1] + terms[i]. A negative factor starts afresh: s[i] = terms[i].
// An item is a block. Each block's steps compose to one step, and those form a shorter recurrence of the same kind.

#include "rows/core/values.metal"

enum : uint { RECURRENCE_ROWS = 64 };

struct Args {
  device const f64* factors;
  device const f64* terms;
  device f64* block_factors;
  device f64* block_terms;
  // The result at the end of each block. Absent for a lone block.
  device const f64* carries;
  device f64* results;
  uint rows;
};

inline bool starts_afresh(f64 factor) { return long(f64_bits(factor)) < 0; }

inline f64 next_state(f64 state, f64 factor, f64 term) { return starts_afresh(factor) ? term : factor * state + term; }

inline uint rows_of_block(constant Args& a, Index first) { return min(uint(a.rows - first), uint(RECURRENCE_ROWS)); }

PER_ITEM compose_blocks(constant Args& a, Index block) {
  const Index first = block * RECURRENCE_ROWS;
  f64 factor = a.factors[first];
  f64 term = a.terms[first];
  for (uint j = 1; j < rows_of_block(a, first); j++) {
    const f64 own = a.factors[first + j];
    term = next_state(term, own, a.terms[first + j]);
    // A product that underflowed to zero would turn an infinite state into NaN.
    const f64 product = f64_from_bits(max(f64_bits(factor * own), 1ul << 52));
    factor = starts_afresh(own) ? own : starts_afresh(factor) ? factor : product;
  }
  a.block_factors[block] = factor;
  a.block_terms[block] = term;
}

PER_ITEM solve_blocks(constant Args& a, Index block) {
  const Index first = block * RECURRENCE_ROWS;
  f64 state = f64_from_bits(0);
  if (block > 0) state = a.carries[block - 1];
  for (uint j = 0; j < rows_of_block(a, first); j++) {
    state = next_state(state, a.factors[first + j], a.terms[first + j]);
    a.results[first + j] = state;
  }
}

#include "rows/core/values.metal"

// How many rows of a join a left row gives. `run` numbers the run of right rows that it matches.
inline uint op_join_rows(Maybe<uint> run, device const uint* starts, uint unmatched) {
  return run.valid ? starts[run.value + 1] - starts[run.value] : unmatched;
}

inline uint op_run_start(Maybe<uint> run, device const uint* starts) {
  return run.valid ? starts[run.value] : uint(NO_ROW);
}

inline Maybe<uint> op_row_or_null(uint row) { return maybe(row, row != NO_ROW); }

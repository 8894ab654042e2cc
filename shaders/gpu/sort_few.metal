// A stable sort of a few rows on their whole keys, which are the program's outputs. Each row counts those that belong
// before it. That takes one launch, where a radix sort takes dozens and two waits.

#include "rows/keys/order.metal"

struct Args {
  device uint* rows;
  uint length;
};

inline int compare_rows(Row x, Row y) {
  EACH_OUTPUT(COMPARE_OUTPUT)
  return 0;
}

PER_ITEM sort_few(constant Args& a, Index i) {
  const Row own = row_at(a, i);
  uint place = 0;
  for (Index j = 0; j < a.length; j++) place += uint(compare_rows(row_at(a, j), own) < int(j < i));
  a.rows[place] = i;
}

// Numbers the groups of a few rows in one launch, where the general way takes eight. The output is the row's keys.

#include "rows/keys/slots.metal"

struct Args {
  // That of a dropped row is zero.
  device uint* ids;
  device uint* first_rows;
  device uint* groups;
  uint rows;
};

enum : uint { SLOTS = 4 * FEW_ROWS };

PER_TASK group_few(constant Args& a, Task) {
  // One more than the group, or zero.
  ushort entries[SLOTS] = {};
  uint groups = 0;
  for (uint i = 0; i < a.rows; i++) {
    Row row = row_at(a, i);
    report_fault(a, row, i);
    a.ids[i] = 0;
    if (!row.keep) continue;
    uint slot = home_slot(hash_key(0, row.v0), SLOTS);
    while (entries[slot] && !same_key(row.v0, row_at(a, a.first_rows[entries[slot] - 1]).v0)) {
      slot = next_slot(slot, SLOTS);
    }
    if (!entries[slot]) {
      a.first_rows[groups] = i;
      entries[slot] = ++groups;
    }
    a.ids[i] = entries[slot] - 1;
  }
  *a.groups = groups;
}

// Plain JavaScript's answers, for the tests of order.

const classOf = (value) => (value === null ? 2 : Number(Number.isNaN(value)));

/** Row numbers in stable order. Each key is `{ values, descending, nullsFirst }`, and its strings are ASCII. */
export function sortedRows(keys) {
  const compare = (i, j) => {
    for (const { values, descending, nullsFirst } of keys) {
      const [x, y] = [values[i], values[j]];
      if (classOf(x) !== classOf(y)) return (classOf(x) - classOf(y)) * (nullsFirst ? -1 : 1);
      if (x < y || x > y) return x < y === Boolean(descending) ? 1 : -1;
    }
    return 0;
  };
  return Array.from(keys[0].values, (_, row) => row).sort(compare);
}

/** The row numbers of each group, in order of first appearance. */
export function groupsOf(keys, rows = keys.keys()) {
  const groups = new Map(keys.map((key) => [key, []]));
  for (const row of rows) groups.get(keys[row]).push(row);
  return [...groups.values()];
}

export const numbersOf = (column) => column.toArray().map(Number);

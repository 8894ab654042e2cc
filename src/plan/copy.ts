/** Copies arrays and records, apart from those that `replace` gives something for. Shared parts stay shared. */
export function copied(
  value: unknown,
  replace: (item: object) => unknown,
  done = new Map<unknown, unknown>(),
): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!done.has(value)) {
    const copy = (item: unknown): unknown => copied(item, replace, done);
    const parts = (): unknown => {
      if (Array.isArray(value)) return value.map(copy);
      // Users' values may come from another `vm` context, whose records have a prototype of their own.
      const isRecord = Object.prototype.toString.call(value) === "[object Object]";
      return isRecord ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item)])) : value;
    };
    done.set(value, replace(value) ?? parts());
  }
  return done.get(value);
}

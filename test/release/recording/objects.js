// The objects that a TypeScript program gets from the package, and their members at run time.

const SYMBOLS = {
  "Symbol.dispose": Symbol.dispose,
  "Symbol.asyncIterator": Symbol.asyncIterator,
  "Jupyter.display": Symbol.for("Jupyter.display"),
};

/** One object of each kind, by a name for it. */
export async function objectsOf(bh) {
  const table = bh.table({ x: [1.5, 2.5] });
  const stream = await bh.stream(table);
  return {
    bh,
    "bh.stats()": bh.stats(),
    table,
    "table.groupBy()": table.groupBy("x"),
    "table.plot": table.plot,
    "table.plot.line()": table.plot.line("x", "x"),
    column: table.column("x"),
    "column.plot": table.column("x").plot,
    expr: bh.col("x"),
    stream,
    "stream.groupBy()": stream.groupBy("x"),
    "stream.reader()": stream.reader(),
  };
}

/** The names of an object's members, inherited ones included. A method's ends in "()". */
export function membersOf(object) {
  const names = new Set(Object.keys(SYMBOLS).filter((name) => SYMBOLS[name] in object));
  for (let holder = object; holder && holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) if (name !== "constructor") names.add(name);
  }
  const keyOf = (name) => (Object.hasOwn(SYMBOLS, name) ? SYMBOLS[name] : name);
  return [...names].sort().map((name) => (typeof object[keyOf(name)] === "function" ? `${name}()` : name));
}

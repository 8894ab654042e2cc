// Random pipelines as plain data, and their meaning in the table verbs. pipelines.py gives them their meaning in Polars.

import * as bh from "broadhead";
import { col, lit } from "broadhead";
import { randomNumbers } from "../support/random.js";

const MOST_ROWS = 60_000;

/** Values that are exact in any arithmetic below, so that no way of running a pipeline may round differently. */
const MAKERS = {
  int64: (n) => n - 3,
  int32: (n) => n - 3,
  float64: (n) => n / 4 - 1,
  string: (n) => `text ${n % 3 ? "" : "that is not short "}${n}`,
};

const METHODS = { eq: "equal", lt: "less", ge: "greaterEqual", and: "andKleene", or: "orKleene", not: "invert" };

export function expressionOf([kind, ...parts]) {
  if (kind === "col") return col(parts[0]);
  if (kind === "lit") return lit(parts[0]);
  if (kind === "rows") return bh.countAll();
  const [first, ...rest] = parts.map((part) => (kind === "isIn" && part !== parts[0] ? part : expressionOf(part)));
  return first[METHODS[kind] ?? kind](...rest);
}

const named = (outputs) =>
  Object.fromEntries(Object.entries(outputs).map(([name, term]) => [name, expressionOf(term)]));

/** One step, on the frames that earlier steps gave. The first frames are the sources. */
export function applied(frames, { verb, from, other, ...given }) {
  const frame = frames[from];
  switch (verb) {
    case "filter":
      return frame.filter(expressionOf(given.condition));
    case "withColumns":
      return frame.withColumns(named(given.outputs));
    case "select":
    case "unique":
      return frame[verb](given.names);
    case "agg":
      return (given.keys.length > 0 ? frame.groupBy(given.keys) : frame).agg(named(given.outputs));
    case "groupHead":
      return frame.groupBy(given.keys).head(given.rows);
    case "sort":
      return frame.sort(given.keys, { descending: given.descending });
    case "slice":
      return frame.slice(given.start, given.rows);
    case "concat":
      return bh.concat([frame, frames[other]]);
    default:
      return frame.join(frames[other], { ...given, where: given.where && expressionOf(given.where) });
  }
}

export function tableOf(columns) {
  return bh.table(Object.fromEntries(columns.map(({ name, type, values }) => [name, bh.array(values, type)])));
}

class Generator {
  constructor(seed) {
    this.random = randomNumbers(seed);
    this.names = 0;
  }

  below = (count) => Math.floor(this.random() * count);
  pick = (items) => items[this.below(items.length)];
  some = (items, most) => [...new Set(Array.from({ length: 1 + this.below(most) }, () => this.pick(items)))];
  name = () => `c${this.names++}`;

  source(rows) {
    return ["int64", "int64", "int32", "float64", "string"].map((type, i) => {
      const [distinct, nulls] = [this.pick([6, 40, rows + 1]), this.pick([0, 0, 0.15])];
      // The first column may be a key: no value twice, and spread widely or not.
      const spread = i === 0 && this.below(2) ? this.pick([1, 1, 1e6]) : 0;
      const valueIn = (row) => (spread ? ((row * 7919) % rows) * spread : MAKERS[type](this.below(distinct)));
      return {
        name: this.name(),
        type,
        values: Array.from({ length: rows }, (_, row) => (this.random() < nulls ? null : valueIn(row))),
      };
    });
  }

  predicate(fields, depth = 2) {
    const { name, type } = this.pick(fields);
    const [own, value] = [["col", name], () => MAKERS[type.id](this.below(8))];
    const twin = this.pick(fields.filter((field) => field.type.id === type.id)).name;
    const below = () => this.predicate(fields, depth - 1);
    return this.pick([
      () => [this.pick(["eq", "lt", "ge", "ge"]), own, ["lit", value()]],
      () => [this.pick(["lt", "ge"]), own, ["col", twin]],
      () => ["isValid", own],
      () => ["and", ["isValid", own], ["isIn", own, [value(), value(), value()]]],
      ...(depth > 0 ? [() => [this.pick(["and", "or"]), below(), below()], () => ["not", below()]] : []),
    ])();
  }

  value(fields) {
    const integers = fields.filter(({ type }) => type.id.startsWith("int")).map(({ name }) => ["col", name]);
    const constant = () => ["lit", this.pick([1_000_000, 2, 0.5, "text 1"])];
    if (integers.length === 0) return constant();
    const [one, other] = [this.pick(integers), this.pick(integers)];
    return this.pick([
      constant,
      () => one,
      () => [this.pick(["add", "multiply"]), one, this.pick([other, ["lit", 3]])],
      () => ["ifElse", this.predicate(fields, 0), one, other],
      () => ["over", ["max", one], ["col", this.pick(fields).name]],
      () => ["subtract", one, ["min", one]],
    ])();
  }

  aggregate(fields) {
    const { name, type } = this.pick(fields);
    const kinds = [
      "count",
      "min",
      "max",
      "first",
      "last",
      "countDistinct",
      ...(type.id === "string" ? [] : ["sum", "sum"]),
    ];
    return this.below(5) ? [this.pick(kinds), ["col", name]] : ["rows"];
  }

  join(left, right) {
    const how = this.pick(["inner", "inner", "inner", "left", "right", "full", "semi", "anti", "cross"]);
    const pairs = left.flatMap((one) =>
      right.filter((other) => other.type.id === one.type.id).map((other) => [one, other]),
    );
    const preferred = pairs.filter(([{ type }]) => type.id === "int64");
    const chosen =
      how === "cross"
        ? []
        : this.some(this.below(3) && preferred.length > 0 ? preferred : pairs, this.below(3) ? 1 : 2);
    const keys = chosen.filter(
      (pair, i) => pair && chosen.findIndex((each) => each[0] === pair[0] || each[1] === pair[1]) === i,
    );
    const suffix = `_${this.name()}`;
    const added = right
      .filter((field) => !keys.some(([, key]) => key === field))
      .map((field) => ({ ...field, name: field.name + (left.some(({ name }) => name === field.name) ? suffix : "") }));
    const [leftOn, rightOn] = [0, 1].map((side) => (keys.length > 0 ? keys.map((pair) => pair[side].name) : undefined));
    const where = this.below(4) ? undefined : this.predicate([...left, ...added], 1);
    return { how: keys.length > 0 ? how : "cross", leftOn, rightOn, suffix, where };
  }

  step(tables) {
    const from = tables.length - 1;
    const fields = tables[from].schema;
    const names = fields.map(({ name }) => name);
    const outputs = (make) => Object.fromEntries(this.some([0, 1, 2], 3).map(() => [this.name(), make()]));
    const other = this.below(tables.length);
    const alike = [...tables.keys()].filter(
      (i) =>
        JSON.stringify(tables[i].schema.map(({ name, type }) => [name, type])) ===
        JSON.stringify(fields.map(({ name, type }) => [name, type])),
    );
    const join = () =>
      this.below(3)
        ? { verb: "join", other, ...this.join(fields, tables[other].schema) }
        : { verb: "join", from: other, other: from, ...this.join(tables[other].schema, fields) };
    const filter = () => ({ verb: "filter", condition: this.predicate(fields) });
    const made = this.pick([
      ...[join, join, join, join, filter, filter],
      () => ({ verb: "withColumns", outputs: outputs(() => this.value(fields)) }),
      () => ({ verb: "select", names: this.some(names, 8) }),
      () => ({
        verb: "agg",
        keys: this.below(6) ? this.some(names, 2) : [],
        outputs: outputs(() => this.aggregate(fields)),
      }),
      () => ({ verb: "unique", names: this.some(names, 2) }),
      () => ({ verb: "groupHead", keys: this.some(names, 1), rows: this.below(4) }),
      () => ({ verb: "sort", keys: this.some(names, 2), descending: this.below(2) === 0 }),
      () => ({ verb: "slice", start: this.pick([0, 0, 3, -20]), rows: this.pick([5, 50, 500]) }),
      () => ({ verb: "concat", other: this.pick(alike) }),
    ])();
    return { from, ...made };
  }
}

/** How many pairs of rows a join would look at. */
function pairsOf(tables, { from, other, leftOn, rightOn }) {
  if (!leftOn) return tables[from].numRows * tables[other].numRows;
  const counts = new Map();
  for (const key of tables[other].column(rightOn[0]).toArray()) counts.set(key, (counts.get(key) ?? 0) + 1);
  return tables[from]
    .column(leftOn[0])
    .toArray()
    .reduce((pairs, key) => pairs + (key === null ? 1 : (counts.get(key) ?? 1)), 0);
}

/** A pipeline, and its result when each step is computed before the next is added. */
export function randomPipeline(seed) {
  const generator = new Generator(seed);
  const sizes = [generator.pick([0, 1, 7, 40]), generator.pick([40, 300]), generator.pick([300, 300, 20_000])];
  const sources = sizes.sort(() => generator.random() - 0.5).map((rows) => generator.source(rows));
  const [tables, steps] = [sources.map(tableOf), []];
  for (let tries = 0, wanted = 3 + generator.below(5); steps.length < wanted && tries < 30; tries++) {
    const step = generator.step(tables);
    if (step.verb === "join" && pairsOf(tables, step) > MOST_ROWS) continue;
    const table = applied(tables, step);
    // An empty result checks little, so few are let through.
    if (table.numRows === 0 && generator.below(8) > 0) continue;
    tables.push(table);
    steps.push(step);
  }
  return [{ sources, steps }, tables.at(-1)];
}

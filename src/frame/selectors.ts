// Selectors stand for all the columns whose names or types pass a test. A verb repeats an expression for each of them.

import { isRegExp } from "node:util/types";
import { showValue } from "../arrow/infer.js";
import { givenType } from "../arrow/parse-type.js";
import {
  type DataType,
  type Field,
  isDecimal,
  isFloating,
  isInteger,
  isString,
  sameType,
  typeName,
} from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { inClass } from "../functions/type-class.js";
import { type PlanColumn, partsOf, rewriter, type Term } from "../plan/term.js";
import { columnNamed } from "../plan/verbs/resolve.js";
import { valueTypeOf } from "../plan/verbs/terms.js";
import { Expr } from "./expr.js";
import { TERM } from "./operands.js";

type Choose = (columns: readonly PlanColumn[]) => PlanColumn[];

/** A selector's term is a name that no column has. This gives the columns that it stands for. */
const choosers = new WeakMap<Term, Choose>();

/** Columns by name, by `col(name)` or by selector. */
export type Columns = string | Expr | readonly (string | Expr)[];

/** Some of a table's columns. It is also an expression, which a verb computes for each of those columns. */
export class Selector extends Expr {
  /** Only the engine calls this. Make a selector with the functions of `bh.selectors`. */
  constructor(description: string, choose: Choose) {
    super({ kind: "name", name: `<${description}>` });
    choosers.set(this[TERM](), choose);
  }

  /** Its columns and these, in the table's order. */
  union(...others: Columns[]): Selector {
    return this.#combined("union", others, (own, other) => own || other);
  }

  /** Those of its columns that are also among these. */
  intersection(...others: Columns[]): Selector {
    return this.#combined("intersection", others, (own, other) => own && other);
  }

  /** Its columns without these. */
  exclude(...others: Columns[]): Selector {
    return this.#combined("exclude", others, (own, other) => own && !other);
  }

  #combined(method: string, given: readonly Columns[], keeps: (own: boolean, other: boolean) => boolean): Selector {
    const others = checkedColumns(method, given);
    return new Selector(`${describe(this[TERM]())}.${method}(${others.map(describe).join(", ")})`, (columns) => {
      const [own, other] = [[this[TERM]()], others].map((terms) => new Set(columnsOf(columns, terms)));
      return columns.filter((column) => keeps(own.has(column), other.has(column)));
    });
  }
}

/** A name or a selector. */
export type Choice = Term & { readonly kind: "name" };

export const isSelector = (term: Term): boolean => choosers.has(term);

const describe = (term: Term): string =>
  choosers.has(term) ? (term as Choice).name.slice(1, -1) : JSON.stringify((term as Choice).name);

/** Undefined if anything but names and selectors is among them. */
export function readColumns(given: unknown): Choice[] | undefined {
  const terms = [given].flat(2).map((item): Term | undefined => {
    if (typeof item === "string") return { kind: "name", name: item };
    return item instanceof Expr ? item[TERM]() : undefined;
  });
  return terms.every((term) => term?.kind === "name") ? terms : undefined;
}

export function checkedColumns(caller: string, given: readonly unknown[]): Choice[] {
  const choices = readColumns(given);
  if (choices) return choices;
  const wrong = given.flat().find((item) => !readColumns(item));
  const shown = wrong instanceof Expr ? wrong.toString() : showValue(wrong);
  throw new BroadheadError("type", `${caller} takes the names of columns or selectors, not ${shown}.`);
}

/** The columns that some names and selectors stand for, each once. */
export function columnsOf(columns: readonly PlanColumn[], choices: readonly Term[]): PlanColumn[] {
  const chosen = choices.flatMap(
    (term) => choosers.get(term)?.(columns) ?? columnNamed(columns, (term as Choice).name),
  );
  return [...new Set(chosen)];
}

/** The same where a verb needs at least one column. */
export function someColumnsOf(verb: string, columns: readonly PlanColumn[], choices: readonly Term[]): PlanColumn[] {
  const chosen = columnsOf(columns, choices);
  if (chosen.length > 0) return chosen;
  const reason = choices.length > 0 ? `, but ${choices.map(describe).join(", ")} selects none` : "";
  throw new BroadheadError("invalid", `${verb} needs at least one column${reason}.`);
}

/**
 * The term for each column of its selector, or the term itself if it has none. `name` is that of the result, in which
 * each column's name takes the place of the selector's.
 */
export function expanded(columns: readonly PlanColumn[], term: Term, name = ""): [name: string, term: Term][] {
  const found = [...partsOf([term])].filter((part): part is Choice => choosers.has(part));
  if (found.length === 0) return [[name, term]];
  const other = found.find((part) => part.name !== found[0].name);
  if (other) {
    const both = `${describe(found[0])} and ${describe(other)}`;
    throw new BroadheadError("invalid", `An expression can use one selector, but this one has ${both}.`);
  }
  return columnsOf(columns, [found[0]]).map(({ field }) => [
    name.replaceAll(found[0].name, () => field.name),
    rewriter((part) => (choosers.has(part) ? { kind: "name", name: field.name } : undefined))(term),
  ]);
}

/** A verb's arguments, with an expression for each column in place of one that has a selector. */
export function withoutSelectors(columns: readonly PlanColumn[], given: readonly unknown[]): unknown[] {
  return given
    .flat()
    .flatMap((item) =>
      item instanceof Expr ? expanded(columns, item[TERM]()).map(([, term]) => new Expr(term)) : [item],
    );
}

function where(maker: string, shown: readonly string[], test: (field: Field) => boolean): Selector {
  return new Selector(`${maker}(${shown.join(", ")})`, (columns) => columns.filter(({ field }) => test(field)));
}

function byKind(maker: string, test: (type: DataType) => boolean): () => Selector {
  return (...given: unknown[]) => {
    if (given.length > 0) throw new BroadheadError("type", `The selector ${maker} takes no arguments.`);
    return where(maker, [], ({ type }) => test(type));
  };
}

const byValues = (maker: string, test: (type: DataType) => boolean): (() => Selector) =>
  byKind(maker, (type) => type.id !== "dictionary" && test(valueTypeOf(type)));

function byText(maker: string, test: (name: string, text: string) => boolean): (...texts: string[]) => Selector {
  return (...given) => {
    const texts = given.flat();
    if (texts.length === 0 || texts.some((text) => typeof text !== "string"))
      throw new BroadheadError("type", `The selector ${maker} takes one or more strings, not ${showValue(given)}.`);
    return where(maker, texts.map(showValue), ({ name }) => texts.some((text) => test(name, text)));
  };
}

/**
 * Selectors pick columns by name or type, wherever a verb takes names or expressions.
 * @example
 * const cs = bh.selectors;
 * const t = bh.table({ town: ["Ayr", "Cork"], low: [2, 4], high: [9, 12] });
 * t.drop(cs.string()).columnNames; // ["low", "high"]
 * t.agg(cs.numeric().max()).toArray(); // [{ low: 4n, high: 12n }]
 */
export const selectors = Object.freeze({
  /** Every column. */
  all: byKind("all", () => true),
  /** Every column but these. */
  exclude: (...columns: Columns[]): Selector => selectors.all().exclude(...columns),
  /** The columns of these names, in this order. Each must exist. */
  byName(...names: (string | readonly string[])[]): Selector {
    const choices = checkedColumns("byName", names);
    return new Selector(`byName(${choices.map(describe).join(", ")})`, (columns) => columnsOf(columns, choices));
  },
  /** The columns whose names start with any of these. */
  startsWith: byText("startsWith", (name, text) => name.startsWith(text)),
  /** The columns whose names end with any of these. */
  endsWith: byText("endsWith", (name, text) => name.endsWith(text)),
  /** The columns whose names contain any of these. */
  contains: byText("contains", (name, text) => name.includes(text)),
  /** The columns in whose names the regular expression finds a match. */
  matches(pattern: RegExp | string, ...more: never[]): Selector {
    if (more.length > 0 || !(typeof pattern === "string" || isRegExp(pattern)))
      throw new BroadheadError("type", "The selector matches takes one regular expression.");
    const expression = new RegExp(pattern);
    return where("matches", [String(expression)], ({ name }) => name.search(expression) >= 0);
  },
  /** The columns of these types. Any layout of strings stands for all of them. */
  byDtype(...given: (DataType | string | readonly (DataType | string)[])[]): Selector {
    const wanted = given.flat().map((type) => givenType(type));
    return where("byDtype", wanted.map(typeName), ({ type }) =>
      wanted.some((each) => sameType(each, type) || (isString(each) && isString(type))),
    );
  },
  /** Integers, floats and decimals. */
  numeric: byValues("numeric", (type) => isInteger(type) || isFloating(type) || isDecimal(type)),
  /** Signed and unsigned integers. */
  integer: byValues("integer", isInteger),
  /** Floats of any width. */
  float: byValues("float", isFloating),
  /** Decimals of any width. */
  decimal: byValues("decimal", isDecimal),
  /** Booleans. */
  boolean: byValues("boolean", ({ id }) => id === "bool"),
  /** Strings of any layout, but not categoricals. */
  string: byValues("string", isString),
  /** Dictionary columns. */
  categorical: byKind("categorical", ({ id }) => id === "dictionary"),
  /** Dates, times of day, timestamps and durations. */
  temporal: byValues("temporal", (type) => inClass(type, "temporal")),
  /** Dates without a time of day. */
  date: byValues("date", (type) => inClass(type, "date")),
  /** Timestamps. */
  datetime: byValues("datetime", ({ id }) => id === "timestamp"),
  /** Durations. */
  duration: byValues("duration", ({ id }) => id === "duration"),
  /** Lists of any layout. */
  list: byValues("list", (type) => inClass(type, "list")),
  /** Structs. */
  struct: byValues("struct", ({ id }) => id === "struct"),
});

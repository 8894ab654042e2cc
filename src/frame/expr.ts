import { fromValues } from "../arrow/build.js";
import { scalarOf } from "../arrow/data.js";
import { givenType } from "../arrow/parse-type.js";
import type { DataType } from "../arrow/type.js";
import { lasting } from "../device/buffer.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import { partsOf, type Term } from "../plan/term.js";
import type { ExprMethods } from "./methods.js";
import { checkOnlyIndex } from "./mistakes/arguments.js";
import { OUTPUT_NAME, operatorError, TERM } from "./operands.js";
import { type WindowArguments, windowTerm } from "./ordering.js";
import type { Vocabulary } from "./vocabulary/index.js";

export interface Expr extends ExprMethods, Vocabulary<Expr, Expr> {}

/** The method that makes an expression of the same alias for another term. */
export const WITH_TERM: unique symbol = Symbol("with term");

/** A computation over the columns of a table. Every compute function is a method of it. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: call.ts installs the methods from the registry.
export class Expr {
  readonly #term: Term;
  readonly #alias?: string;

  /** Only the engine calls this. Make an expression with `col` or `lit`. */
  constructor(term: Term, alias?: string) {
    this.#term = term;
    this.#alias = alias;
  }

  [TERM](): Term {
    return this.#term;
  }

  [WITH_TERM](term: Term): Expr {
    return new Expr(term, this.#alias);
  }

  /** Its alias, or else the first column that it reads. */
  [OUTPUT_NAME](): string | undefined {
    return this.#alias ?? [...partsOf([this.#term])].find((part) => part.kind === "name")?.name;
  }

  /** Keeps it from being taken for an object of names or options. */
  get [Symbol.toStringTag](): string {
    return "Expr";
  }

  /** Names the column that it makes. */
  alias(name: string): Expr {
    return new Expr(this.#term, checkedName("alias", name));
  }

  /**
   * Computes it within each group of rows that have equal keys, and gives every row its result. Aggregates and
   * functions such as `rank`, `shift` and `cumulativeSum` then see only the row's own group.
   */
  over(...keys: WindowArguments): Expr {
    return new Expr(windowTerm(this.#term, keys), this.#alias);
  }

  /** Stops `col("a") > 1` and `col("a") + 1`, which JavaScript would answer with nonsense. */
  valueOf(): never {
    throw operatorError();
  }

  toString(): string {
    return textOf(this.#term);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}

function textOf(term: Term, room = 8): string {
  if (term.kind === "name") return `col(${JSON.stringify(term.name)})`;
  if (term.kind === "literal") return typeof term.value === "string" ? JSON.stringify(term.value) : String(term.value);
  if (!("args" in term) || room === 0) return "…";
  return `${term.kind === "over" ? "over" : term.name}(${term.args.map((arg) => textOf(arg, room - 1)).join(", ")})`;
}

function checkedName(caller: string, name: unknown): string {
  if (typeof name === "string") return name;
  throw new BroadheadError("type", `${caller} takes a column's name, not a value of type ${typeof name}.`);
}

/** The column of this name, in whichever table the expression is used on. */
export function col(name: string): Expr;
export function col(name: string, ...more: unknown[]): Expr {
  checkOnlyIndex("col", more);
  return new Expr({ kind: "name", name: checkedName("col", name) });
}

/** A constant. Without a type it takes that of the column beside it, if that holds it exactly. */
export function lit(value: unknown, type?: DataType | string): Expr;
export function lit(value: unknown, type?: DataType | string, ...more: unknown[]): Expr {
  checkNoMore("lit", more);
  if (type === undefined) return new Expr({ kind: "literal", value });
  return new Expr({ kind: "data", data: lasting(() => scalarOf(fromValues([value], givenType(type)))) });
}

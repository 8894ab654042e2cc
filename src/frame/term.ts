// Terms are what `col` expressions are made of: calls over names and values, not yet tied to any data.

import type { ChunkedData, ScalarData } from "../arrow/data.js";
import type { Field } from "../arrow/type.js";
import { BroadheadError, suggest } from "../errors.js";
import type { Declaration } from "../functions/declaration.js";
import type { GivenOptions } from "../functions/options.js";

export interface Call {
  readonly kind: "call";
  readonly declaration: Declaration;
  readonly args: readonly Term[];
  /** Already read. */
  readonly options: GivenOptions;
  /** The longest way down to a leaf. */
  readonly depth: number;
}

export type Term =
  | { readonly kind: "name"; readonly name: string }
  /** A column of the table that a pipeline reads. Names are resolved to these. */
  | { readonly kind: "input"; readonly index: number }
  /** A plain value, whose type depends on the arguments beside it. */
  | { readonly kind: "literal"; readonly value: unknown }
  | { readonly kind: "data"; readonly data: ChunkedData | ScalarData }
  | Call;

/** Well above what people write, and well below what the stack and the compilers can take. */
export const MAX_DEPTH = 500;

const depthOf = (term: Term): number => (term.kind === "call" ? term.depth : 0);

export function callTerm(declaration: Declaration, args: readonly Term[], options: GivenOptions): Call {
  const depth = 1 + args.reduce((deepest, arg) => Math.max(deepest, depthOf(arg)), 0);
  if (depth > MAX_DEPTH) {
    throw new BroadheadError("capacity", `An expression can nest ${MAX_DEPTH} calls deep. Compute it in parts.`);
  }
  return { kind: "call", declaration, args, options, depth };
}

/** The terms and all their parts, each once, parents first. */
export function partsOf(terms: readonly Term[], found = new Set<Term>()): Set<Term> {
  for (const term of terms) {
    if (found.has(term)) continue;
    found.add(term);
    if (term.kind === "call") partsOf(term.args, found);
  }
  return found;
}

export function indexOfColumn(fields: readonly Field[], name: string): number {
  const names = fields.map((field) => field.name);
  const index = names.indexOf(name);
  if (index < 0)
    throw new BroadheadError("key", `There is no column ${JSON.stringify(name)}. ${suggest(String(name), names)}`);
  if (names.includes(name, index + 1)) {
    throw new BroadheadError("key", `Several columns are named ${JSON.stringify(name)}. Pick one by its position.`);
  }
  return index;
}

/** The terms with each name replaced by the term of that column. Shared parts stay shared. */
export function resolved(terms: readonly Term[], fields: readonly Field[], columns: readonly Term[]): Term[] {
  const done = new Map<Term, Term>();
  const resolve = (term: Term): Term => {
    if (term.kind === "name") return columns[indexOfColumn(fields, term.name)];
    if (term.kind !== "call") return term;
    const result = done.get(term) ?? callTerm(term.declaration, term.args.map(resolve), term.options);
    done.set(term, result);
    return result;
  };
  return terms.map(resolve);
}

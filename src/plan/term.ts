// Terms are the expressions of a plan: calls over columns and constants, as plain data.

import type { ChunkedData, ScalarData } from "../arrow/data.js";
import type { DataType, Field } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { declarationOf } from "../functions/index.js";
import type { GivenOptions } from "../functions/options.js";

/** A column that a plan node makes. Terms refer to it by identity, so a rewrite of the plan renumbers nothing. */
export interface PlanColumn {
  readonly kind: "column";
  readonly field: Field;
}

/** A plain value. Unless it has a type, a verb gives it one, which depends on the arguments beside it. */
export interface Literal {
  readonly kind: "literal";
  readonly value: unknown;
  readonly type?: DataType;
}

interface Compound {
  readonly args: readonly Term[];
  /** The longest way down to a leaf. */
  readonly depth: number;
}

export interface Call extends Compound {
  readonly kind: "call";
  /** The function's name in the registry. */
  readonly name: string;
  /** They have been checked, and have their defaults. */
  readonly options: GivenOptions;
}

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** A window expression. Its arguments are the value, the keys of the groups, and a sort key for each direction. */
export interface Over extends Compound {
  readonly kind: "over";
  readonly directions: readonly Direction[];
}

/**
 * An operation whose form depends on its arguments' types, such as a comparison that must place NaN. A verb replaces it by
 * what `expand` gives, so it never stands in a plan.
 */
export interface Macro extends Compound {
  readonly kind: "macro";
  readonly name: string;
  expand(args: readonly Term[], typeOf: (term: Term) => DataType): Term;
}

export type Term =
  /** What `col` makes. A verb replaces it by the column of that name. */
  | { readonly kind: "name"; readonly name: string }
  /** A typed constant, or a Column that lines up with the table's rows. */
  | { readonly kind: "data"; readonly data: ChunkedData | ScalarData }
  | PlanColumn
  | Literal
  | Call
  | Macro
  | Over;

/** Well above what people write, and well below what the stack and the compilers can take. */
export const MAX_DEPTH = 500;

export const planColumn = (field: Field): PlanColumn => ({ kind: "column", field });

export const argumentsOf = (term: Term): readonly Term[] => ("args" in term ? term.args : []);

function depthOver(args: readonly Term[]): number {
  const depth = 1 + args.reduce((deepest, arg) => Math.max(deepest, "depth" in arg ? arg.depth : 0), 0);
  if (depth <= MAX_DEPTH) return depth;
  throw new BroadheadError("capacity", `An expression can nest ${MAX_DEPTH} calls deep. Compute it in parts.`);
}

export function callTerm(name: string, args: readonly Term[], options: GivenOptions = {}): Call {
  return { kind: "call", name, args, options, depth: depthOver(args) };
}

export function macroTerm(name: string, args: readonly Term[], expand: Macro["expand"]): Macro {
  return { kind: "macro", name, args, expand, depth: depthOver(args) };
}

export function overTerm(
  value: Term,
  keys: readonly Term[],
  order: readonly Term[],
  directions: readonly Direction[],
): Over {
  const args = [value, ...keys, ...order];
  return { kind: "over", args, directions, depth: depthOver(args) };
}

export function partsOfOver({ args, directions }: Over): { value: Term; keys: Term[]; order: Term[] } {
  const end = args.length - directions.length;
  return { value: args[0], keys: args.slice(1, end), order: args.slice(end) };
}

export function withArguments<T extends Call | Macro | Over>(term: T, args: readonly Term[]): T {
  return args.every((arg, i) => arg === term.args[i]) ? term : { ...term, args, depth: depthOver(args) };
}

export function isAggregate(term: Term): term is Call & { readonly kind: "call" } {
  return term.kind === "call" && "plan" in declarationOf(term.name);
}

/** The terms and all their parts, each once, parents first. */
export function partsOf(terms: readonly Term[], found = new Set<Term>()): Set<Term> {
  for (const term of terms) {
    if (found.has(term)) continue;
    found.add(term);
    partsOf(argumentsOf(term), found);
  }
  return found;
}

/** The columns that the terms read, each once. */
export function columnsIn(terms: readonly Term[]): PlanColumn[] {
  return [...partsOf(terms)].filter((part) => part.kind === "column");
}

/** Makes a function that rewrites terms. Where `replace` gives nothing it goes on below. Shared parts stay shared. */
export function rewriter(replace: (term: Term) => Term | undefined): (term: Term) => Term {
  const done = new Map<Term, Term>();
  const rewrite = (term: Term): Term => {
    const result =
      done.get(term) ?? replace(term) ?? ("args" in term ? withArguments(term, term.args.map(rewrite)) : term);
    done.set(term, result);
    return result;
  };
  return rewrite;
}

/** The conditions that must all be true for this one to be. A filter drops null and false alike. */
export function conjunctsOf(term: Term): Term[] {
  return operandsOf(term, "and");
}

/** The operands of a chain of `and` or of `or`, in either of their forms. */
export function operandsOf(term: Term, name: "and" | "or", found = new Set<Term>(), seen = new Set<Term>()): Term[] {
  const isChain = term.kind === "call" && (term.name === name || term.name === `${name}_kleene`);
  if (!isChain) found.add(term);
  else if (!seen.has(term)) for (const arg of term.args) operandsOf(arg, name, found, seen.add(term));
  return [...found];
}

// Turns the terms that a user wrote into those of a plan: names become columns, and plain values get their types.

import type { DataType, Field } from "../../arrow/type.js";
import { BroadheadError, suggest } from "../../errors.js";
import { literalScalar } from "../../functions/dispatch.js";
import { isAggregate, type Literal, type PlanColumn, rewriter, type Term, withArguments } from "../term.js";
import { typeOf } from "../traits.js";
import { inheriting } from "../written.js";
import { inDeclaredOrder, orderedAsDeclared } from "./declared-order.js";
import { explained, type Operand } from "./explain-types.js";
import { asFiltered, refuseBareFilters, withoutFilters } from "./filter-within.js";

export type Named = readonly [name: string, term: Term];

/** The place of each name, or -1 for one that several columns have. */
const places = new WeakMap<object, Map<string, number>>();

export function indexOfColumn(columns: readonly (Field | PlanColumn)[], name: string): number {
  let known = places.get(columns);
  if (!known) {
    known = new Map();
    for (const [index, column] of columns.entries()) {
      const own = "field" in column ? column.field.name : column.name;
      known.set(own, known.has(own) ? -1 : index);
    }
    places.set(columns, known);
  }
  const index = known.get(name);
  if (index === undefined) {
    throw new BroadheadError(
      "key",
      `There is no column ${JSON.stringify(name)}. ${suggest(String(name), known.keys())}`,
    );
  }
  if (index < 0)
    throw new BroadheadError("key", `Several columns are named ${JSON.stringify(name)}. Pick one by its position.`);
  return index;
}

export const columnNamed = (columns: readonly PlanColumn[], name: string): PlanColumn =>
  columns[indexOfColumn(columns, name)];

/** The plain value in the type of the last of these that holds it exactly, or else in its own. */
export function typed(literal: Literal, others: readonly DataType[]): Literal {
  return literal.type ? literal : { ...literal, type: literalScalar(literal.value, others).type };
}

function operandOf(term: Term): Operand {
  if (term.kind === "literal") return { value: term.value };
  return { name: term.kind === "column" ? term.field.name : undefined, type: typeOf(term) };
}

/**
 * Makes a function that resolves terms over these columns, and checks their types. A plain value's type is settled here,
 * so no later rewrite can change it by moving the value beside another column.
 */
export function resolver(columns: readonly PlanColumn[]): (term: Term) => Term {
  let hasFilters = false;
  const resolve = rewriter((term): Term | undefined => {
    if (term.kind === "name") return columnNamed(columns, term.name);
    if (term.kind === "literal") return typed(term, []);
    if (term.kind === "macro")
      return resolve(
        inheriting(
          term,
          term.expand(term.args, (part) => typeOf(resolve(part))),
        ),
      );
    if (term.kind === "over") return orderedAsDeclared(withArguments(term, term.args.map(resolve)));
    if (term.kind !== "call") return undefined;
    if (term.name === "filter" && asFiltered(term) !== term) {
      hasFilters = true;
      return resolve(asFiltered(term));
    }
    const others = term.args.filter((arg) => arg.kind !== "literal").map((arg) => typeOf(resolve(arg)));
    const args = term.args.map((arg) => (arg.kind === "literal" ? typed(arg, others) : resolve(arg)));
    const call = withArguments(term, args);
    explained(
      () => typeOf(call),
      () => args.map(operandOf),
    );
    const plain = hasFilters && isAggregate(call) ? withoutFilters(call) : call;
    const final = plain === call ? inDeclaredOrder(call) : plain;
    return final === call ? call : resolve(final);
  });
  return (term) => {
    const resolved = resolve(term);
    if (hasFilters) refuseBareFilters(resolved);
    typeOf(resolved);
    return resolved;
  };
}

export function checkDistinct(verb: string, names: readonly string[]): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name))
      throw new BroadheadError("invalid", `${verb} would make two columns named ${JSON.stringify(name)}. Rename one.`);
    seen.add(name);
  }
}

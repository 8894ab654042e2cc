// Reading the arguments that say which columns a verb makes.

import { isRecord, showValue } from "../arrow/infer.js";
import { BroadheadError } from "../errors.js";
import type { PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { checkDistinct, type Named } from "../plan/verbs/resolve.js";
import type { Column } from "./column.js";
import type { Expr } from "./expr.js";
import { checkText } from "./mistakes/doubts.js";
import { isOutput, OUTPUT_NAME, toTerm } from "./operands.js";
import { expanded } from "./selectors.js";

/**
 * Columns for a verb to make: a name, an expression (named by its alias, or by the first column that it reads), a
 * Column, an array of these, or an object whose keys name expressions, Columns or constants.
 */
export type Outputs = string | Expr | Column | readonly (string | Expr | Column)[] | Readonly<Record<string, unknown>>;

function namedOf(verb: string, columns: readonly PlanColumn[], given: unknown): Named[] {
  if (typeof given === "string") return [[given, { kind: "name", name: given }]];
  if (Array.isArray(given)) return given.flatMap((item) => namedOf(verb, columns, item));
  if (isRecord(given)) {
    return Object.entries(given).map(([name, value]) => {
      if (typeof value === "string") checkText(verb, columns, name, value);
      return [name, toTerm(value)];
    });
  }
  if (!isOutput(given)) {
    throw new BroadheadError("type", `${verb} takes names, expressions or an object of them, not ${showValue(given)}.`);
  }
  const name = given[OUTPUT_NAME]();
  if (name === undefined)
    throw new BroadheadError("invalid", `${verb} needs a name for each column, as in { name: ... }.`);
  return [[name, toTerm(given)]];
}

/** An expression with a selector gives a column for each of the input's that the selector picks. */
export function namedTerms(verb: string, { columns }: PlanNode, outputs: readonly Outputs[]): Named[] {
  const named = outputs
    .flatMap((given) => namedOf(verb, columns, given))
    .flatMap(([name, term]) => expanded(columns, term, name));
  checkDistinct(
    verb,
    named.map(([name]) => name),
  );
  return named;
}

/** In a group's `agg`, a selector passes over the keys. */
export function withoutKeys(input: PlanNode, keys: readonly Named[]): PlanNode {
  return { ...input, columns: input.columns.filter(({ field }) => !keys.some(([name]) => name === field.name)) };
}

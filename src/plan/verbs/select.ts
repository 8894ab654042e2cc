// The nodes of `select`, `withColumns`, `drop` and `filter`.

import { type Field, field, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { decoded, placeholder } from "../../primitives/rows/row-expr.js";
import type { Computed, PlanNode } from "../node.js";
import { conjunctsOf, type PlanColumn, planColumn, type Term } from "../term.js";
import { traitsOf, typeOf } from "../traits.js";
import { filterOver, withInputs } from "../walk.js";
import { type Named, resolver } from "./resolve.js";

/** A new column. One that only renames another keeps its nullability and metadata. */
export function computed(name: string, term: Term, changes?: Partial<Field>): Computed {
  const own = term.kind === "column" ? { ...term.field, name } : field(name, typeOf(term));
  return { column: planColumn({ ...own, ...changes }), term };
}

/** The input's columns and these. */
export function extended(input: PlanNode, added: readonly Computed[]): PlanNode {
  return (["window", "project"] as const).reduce((below: PlanNode, kind) => {
    const own = added.filter(({ term }) => traitsOf(term).isRowWise === (kind === "project"));
    return own.length === 0 ? below : withInputs({ kind, computed: own, inputs: [], columns: [] }, [below]);
  }, input);
}

/** Exactly these columns, which are the input's or new ones. */
export function projected(input: PlanNode, outputs: readonly (PlanColumn | Computed)[]): PlanNode {
  const all = extended(
    input,
    outputs.filter((output) => "term" in output),
  );
  const columns = outputs.map((output) => ("term" in output ? output.column : output));
  return all === input ? { kind: "project", inputs: [input], computed: [], columns } : { ...all, columns };
}

/** The input with a column for each term that is not one already, and the terms' columns. */
export function withColumnsFor(input: PlanNode, terms: readonly Term[]): [PlanNode, PlanColumn[]] {
  const outputs = terms.map((term) => (term.kind === "column" ? term : computed("", term)));
  const columns = outputs.map((output) => ("term" in output ? output.column : output));
  return [
    extended(
      input,
      outputs.filter((output) => "term" in output),
    ),
    columns,
  ];
}

/** The same for only those terms that need other rows. The terms that come back all go row by row. */
export function withRowWise(input: PlanNode, terms: readonly Term[]): [PlanNode, Term[]] {
  const spanning = [...new Set(terms.filter((term) => !traitsOf(term).isRowWise))];
  const [node, columns] = withColumnsFor(input, spanning);
  return [node, terms.map((term) => columns[spanning.indexOf(term)] ?? term)];
}

/** A column that stays as it is may be given as itself. */
export function selected(input: PlanNode, outputs: readonly (Named | PlanColumn)[]): PlanNode {
  const resolve = resolver(input.columns);
  return projected(
    input,
    outputs.map((output) => ("kind" in output ? output : computed(output[0], resolve(output[1])))),
  );
}

/** The conditions, resolved over these columns and split at each `and`. */
export function predicatesOf(verb: string, columns: readonly PlanColumn[], conditions: readonly Term[]): Term[] {
  return conditions.map(resolver(columns)).flatMap((condition) => {
    const isBool = (term: Term): boolean => decoded(placeholder(typeOf(term))).type.id === "bool";
    if (!isBool(condition)) {
      throw new BroadheadError("type", `${verb} needs a condition of type bool, not ${typeName(typeOf(condition))}.`);
    }
    const parts = conjunctsOf(condition);
    return parts.every(isBool) ? parts : [condition];
  });
}

export function filtered(input: PlanNode, conditions: readonly Term[]): PlanNode {
  const [rows, predicates] = withRowWise(input, predicatesOf("filter", input.columns, conditions));
  return { ...filterOver(rows, predicates), columns: input.columns };
}

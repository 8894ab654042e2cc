// The nodes of `concat`.

import { type DataType, type Field, sameType, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import type { ConcatNode, JoinKind, PlanNode } from "../node.js";
import { type PlanColumn, planColumn } from "../term.js";
import { withInputs } from "../walk.js";
import { joined } from "./join.js";
import { checkDistinct, columnNamed } from "./resolve.js";
import { sorted } from "./rows.js";
import { computed, projected } from "./select.js";
import { constant, supertypeOf, widened } from "./terms.js";

export function checkSameType(what: string, first: DataType, other: DataType, part: number, hint = ""): void {
  if (sameType(first, other)) return;
  const both = `${typeName(first)} in the first part and ${typeName(other)} in part ${part}`;
  throw new BroadheadError("type", `${what} is ${both}. Cast them to one type first.${hint}`);
}

/** Where each of `first`'s columns is in `other`, which must have the same names and types in any order. */
export function matchColumns(caller: string, first: readonly Field[], other: readonly Field[], part: number): number[] {
  const [fills, relaxes] =
    caller === "concat"
      ? [' To fill it with nulls, use how: "diagonal".', ' Or use how: "vertical_relaxed".']
      : ["", ""];
  const names: (string | undefined)[] = other.map(({ name }) => name);
  const places = first.map(({ name, type }, i) => {
    const place = names[i] === name ? i : names.indexOf(name);
    if (place < 0)
      throw new BroadheadError("key", `${caller}: part ${part} has no column ${JSON.stringify(name)}.${fills}`);
    checkSameType(`${caller}: the column ${JSON.stringify(name)}`, type, other[place].type, part, relaxes);
    names[place] = undefined;
    return place;
  });
  const extra = names.find((name) => name !== undefined);
  if (extra === undefined) return places;
  throw new BroadheadError(
    "key",
    `${caller}: part ${part} has a column ${JSON.stringify(extra)}, which the first lacks.${fills}`,
  );
}

export function concatenated(inputs: readonly PlanNode[]): ConcatNode {
  const fields = inputs.map(({ columns }) => columns.map(({ field }) => field));
  const sources = inputs.map(({ columns }, part) =>
    matchColumns("concat", fields[0], fields[part], part).map((place) => columns[place]),
  );
  const columns = fields[0].map((field, n) =>
    planColumn({ ...field, nullable: sources.some((own) => own[n].field.nullable) }),
  );
  return { kind: "concat", inputs, columns, sources };
}

/** The type in which these columns' values can share one column. */
export function sharedTypeOf(what: string, columns: readonly PlanColumn[]): DataType {
  const type = supertypeOf(columns.map(({ field }) => field.type));
  if (type) return type;
  const all = new Set(columns.map(({ field }) => `${JSON.stringify(field.name)} (${typeName(field.type)})`));
  throw new BroadheadError("type", `${what} ${[...all].join(", ")} have no type in common. Cast them first.`);
}

/** The inputs with like columns. With `fills`, each gets nulls for the columns that it lacks. With `widens`, each name gets one type. */
export function madeAlike(inputs: readonly PlanNode[], fills: boolean, widens: boolean): PlanNode[] {
  const byName = new Map<string, PlanColumn[]>();
  for (const column of inputs.flatMap(({ columns }) => columns)) {
    const { name } = column.field;
    if (!byName.get(name)?.push(column)) byName.set(name, [column]);
  }
  const wanted = Array.from(byName, ([name, columns]) => ({
    name,
    type: widens ? sharedTypeOf("concat: the columns", columns) : columns[0].field.type,
  }));
  return inputs.map((input) => {
    const names = new Set(input.columns.map(({ field }) => field.name));
    const outputs = wanted
      .filter(({ name }) => fills || names.has(name))
      .map(({ name, type }) => {
        if (!names.has(name)) return computed(name, constant(null, type));
        const own = columnNamed(input.columns, name);
        return widens && !sameType(own.field.type, type) ? computed(name, widened(own, type)) : own;
      });
    return projected(input, outputs);
  });
}

/** The inputs' columns side by side. */
export function zipped(inputs: readonly PlanNode[], pads: boolean): PlanNode {
  checkDistinct(
    "concat",
    inputs.flatMap(({ columns }) => columns.map(({ field }) => field.name)),
  );
  const padded = (input: PlanNode): PlanNode =>
    projected(
      input,
      input.columns.map((column) => computed(column.field.name, column, { nullable: true })),
    );
  return withInputs({ kind: "zip", inputs: [], columns: [], pads }, pads ? inputs.map(padded) : inputs);
}

/** The inputs joined on the columns that all of them have, and sorted by those. */
export function aligned(inputs: readonly PlanNode[], how: JoinKind): PlanNode {
  const names = inputs.map(({ columns }) => columns.map(({ field }) => field.name));
  const keys = names[0].filter((name) => names.every((own) => own.includes(name)));
  if (keys.length === 0)
    throw new BroadheadError("invalid", "concat can align only parts that have a column in common.");
  checkDistinct(
    "concat",
    names.flat().filter((name) => !keys.includes(name)),
  );
  const rows = inputs.reduce((left, right) =>
    joined(left, right, { leftOn: keys, rightOn: keys, how, suffix: "", ordered: true }),
  );
  const terms = keys.map((name) => columnNamed(rows.columns, name));
  return sorted(rows, { terms, directions: terms.map(() => ({ descending: false, nullsFirst: true })) });
}

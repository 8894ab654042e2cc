// The node of `concat`.

import { type DataType, type Field, sameType, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import type { ConcatNode, PlanNode } from "../node.js";
import { planColumn } from "../term.js";

export function checkSameType(what: string, first: DataType, other: DataType, part: number): void {
  if (sameType(first, other)) return;
  const both = `${typeName(first)} in the first part and ${typeName(other)} in part ${part}`;
  throw new BroadheadError("type", `${what} is ${both}. Cast them to one type first.`);
}

/** Where each of `first`'s columns is in `other`, which must have the same names and types in any order. */
export function matchColumns(caller: string, first: readonly Field[], other: readonly Field[], part: number): number[] {
  const names: (string | undefined)[] = other.map(({ name }) => name);
  const places = first.map(({ name, type }, i) => {
    const place = names[i] === name ? i : names.indexOf(name);
    if (place < 0) throw new BroadheadError("key", `${caller}: part ${part} has no column ${JSON.stringify(name)}.`);
    checkSameType(`${caller}: the column ${JSON.stringify(name)}`, type, other[place].type, part);
    names[place] = undefined;
    return place;
  });
  const extra = names.find((name) => name !== undefined);
  if (extra === undefined) return places;
  throw new BroadheadError(
    "key",
    `${caller}: part ${part} has a column ${JSON.stringify(extra)}, which the first lacks.`,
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

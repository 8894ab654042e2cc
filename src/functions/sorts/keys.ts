// The options that name sort keys, and the columns that they pick.

import { type Datum, isScalar, isTable, oneChunk } from "../../arrow/data.js";
import { childFields, type Field, storageOf } from "../../arrow/type.js";
import { BroadheadError, suggest } from "../../errors.js";
import { sourceOf } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import type { RowExpr } from "../../primitives/rows/row-expr.js";
import { checkOrdered, membersOf, type SortKey } from "../../primitives/sort/sort-keys.js";
import { type OptionField, option } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import type { TypeClass } from "../type-class.js";

export const ORDERS = ["ascending", "descending"] as const;
const PLACEMENTS = ["at_start", "at_end"] as const;
export type Placement = (typeof PLACEMENTS)[number];

/** The types whose values have an order of their own. */
export const ORDERED: TypeClass[] = [
  ...(["numeric", "float16", "bool", "decimal", "temporal", "month_interval"] as const),
  ...(["string", "binary", "fixed_size_binary", "null"] as const),
];

type Step = string | number;
type Members = [readonly Field[], RowExpr[]];

export interface NamedKey {
  readonly path: readonly Step[];
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

function readKey(given: unknown): NamedKey | undefined {
  const [target, order = "ascending", placement = "at_end", ...extra] = Array.isArray(given) ? given : [given];
  const path = [target].flat().map((step) => (typeof step === "bigint" ? Number(step) : step));
  const named = path.every((step) => typeof step === "string" || Number.isInteger(step));
  if (!named || extra.length > 0 || !ORDERS.includes(order) || !PLACEMENTS.includes(placement)) return undefined;
  return { path, descending: order === "descending", nullsFirst: placement === "at_start" };
}

function readKeys(given: unknown): readonly NamedKey[] | undefined {
  const list = typeof given === "string" ? [["", given]] : given;
  const keys = Array.isArray(list) ? list.map(readKey) : [undefined];
  return keys.every((key) => key !== undefined) ? keys : undefined;
}

export function sortKeysOption(byDefault?: readonly NamedKey[]): OptionField<readonly NamedKey[]> {
  const order = '"ascending" | "descending"';
  return option.other(
    "Each key's column, order and null placement. A single column needs only an order.",
    `${order} | readonly (string | readonly [column: string | number, order?: ${order}, nulls?: "at_start" | "at_end"])[]`,
    readKeys,
    byDefault,
  );
}

export const placementOption: OptionField<Placement> = option.choice("Where nulls and NaNs go.", PLACEMENTS, "at_end");

export const overridingPlacement: OptionField<Placement | null> = option.optional(
  option.choice("Where nulls and NaNs go, whatever the keys say.", PLACEMENTS),
);

/** The one key of a function that takes a single column. Its name is ignored. */
export function keyOfColumn(value: RowExpr, keys: readonly NamedKey[], placement?: Placement | null): SortKey {
  return {
    value,
    descending: keys[0]?.descending,
    nullsFirst: placement ? placement === "at_start" : keys[0]?.nullsFirst,
  };
}

function membersOfStruct(struct: RowExpr, length: number): Members {
  if (storageOf(struct.type).id !== "struct") return [[], []];
  return [childFields(struct.type), membersOf(evaluate(struct, length))];
}

function follow(caller: string, path: readonly Step[], [fields, columns]: Members, length: number): RowExpr {
  const names = fields.map(({ name }) => name);
  const [first, ...more] = path;
  // pyarrow writes a nested name with dots, and does not escape those within a name.
  const [step, ...rest] = typeof first === "string" && !names.includes(first) ? [...first.split("."), ...more] : path;
  const found = columns[typeof step === "number" ? step : names.indexOf(step)];
  if (!found || (typeof step === "string" && names.indexOf(step) !== names.lastIndexOf(step))) {
    const why = found ? "Several columns have that name." : suggest(String(first), names);
    throw new BroadheadError("invalid", `${caller}: Invalid sort key column ${JSON.stringify(first)}. ${why}`);
  }
  return rest.length > 0 ? follow(caller, rest, membersOfStruct(found, length), length) : found;
}

/** The keys of a table or of a column of structs, or any other column as a key. Also gives the number of rows. */
export function keysIn(
  caller: string,
  input: Datum,
  named: readonly NamedKey[],
  placement?: Placement | null,
): [SortKey[], number] {
  const data = isTable(input) ? input : columnArgument(caller, input);
  const { length } = data;
  let keys: SortKey[];
  if (isTable(data) || (data.type.id === "struct" && named.length > 0)) {
    if (named.length === 0) throw new BroadheadError("invalid", `${caller}: Must specify one or more sort keys.`);
    const all: Members = isTable(data)
      ? [data.fields, data.columns.map(sourceOf)]
      : membersOfStruct(sourceOf(data), length);
    keys = named.map((key) => keyOfColumn(follow(caller, key.path, all, length), [key], placement));
  } else keys = [keyOfColumn(sourceOf(data), named, placement)];
  for (const { value } of keys) checkOrdered(caller, value.type);
  return [keys, length];
}

/** A column argument for which pyarrow takes a scalar as one row. */
export function rowsArgument(caller: string, datum: Datum): [RowExpr, number] {
  const data = isScalar(datum) ? oneChunk(datum.scalar) : columnArgument(caller, datum);
  return [sourceOf(data), data.length];
}

// The arguments of the verbs that take lists, structs and wide tables apart.

import { option } from "../../functions/options.js";
import type { PlanNode } from "../../plan/node.js";
import { exploded, unnested, unpivoted } from "../../plan/verbs/reshape.js";
import { valueTypeOf } from "../../plan/verbs/terms.js";
import { type Columns, columnsOf, someColumnsOf } from "../selectors.js";
import { columnsOption, readArguments } from "./arguments.js";

export interface ExplodeOptions {
  /** Whether an empty list gives a row with a null. By default it gives no row. */
  readonly emptyAsNull?: boolean;
  /** Whether a null list gives a row with a null, as it does by default. */
  readonly keepNulls?: boolean;
}

export function explode(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    columns: columnsOption("They hold the lists."),
    emptyAsNull: option.bool("It says whether an empty list gives a row.", false),
    keepNulls: option.bool("It says whether a null list gives a row.", true),
  };
  const { columns, ...rules } = readArguments("explode", fields, "columns", given);
  return exploded(input, someColumnsOf("explode", input.columns, columns ?? []), rules);
}

export interface UnnestOptions {
  /** Names each new column by the struct's name, this text and the field's name. By default it has the field's name. */
  readonly separator?: string;
}

export function unnest(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    columns: columnsOption("They hold the structs."),
    separator: option.optional(option.string("It stands between a struct's name and a field's.")),
  };
  const { columns, separator } = readArguments("unnest", fields, "columns", given);
  const structs = columns
    ? columnsOf(input.columns, columns)
    : input.columns.filter(({ field }) => valueTypeOf(field.type).id === "struct");
  return unnested(input, structs, separator ?? undefined);
}

export interface UnpivotOptions {
  /** The columns to stack. By default, all that are not in `index`. */
  readonly on?: Columns;
  /** The columns that are repeated beside each value. */
  readonly index?: Columns;
  /** The name of the column that says where each value came from. `variable` by default. */
  readonly variableName?: string;
  /** The name of the column of values. `value` by default. */
  readonly valueName?: string;
}

export function unpivot(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    on: columnsOption("They are stacked."),
    index: columnsOption("They are repeated beside each value."),
    variableName: option.string("It names the column of names.", "variable"),
    valueName: option.string("It names the column of values.", "value"),
  };
  const options = readArguments("unpivot", fields, ["on"], given);
  const index = columnsOf(input.columns, options.index ?? []);
  const on = options.on ? columnsOf(input.columns, options.on) : input.columns.filter((each) => !index.includes(each));
  return unpivoted(input, on, index, options.variableName, options.valueName);
}

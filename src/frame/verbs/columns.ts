// The arguments of the verbs that rename and drop columns.

import { isMap } from "node:util/types";
import { isRecord, showValue } from "../../arrow/infer.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import type { PlanNode } from "../../plan/node.js";
import { checkDistinct, columnNamed } from "../../plan/verbs/resolve.js";
import { computed, projected } from "../../plan/verbs/select.js";
import { columnsOf, isSelector } from "../selectors.js";
import { columnsOption, readArguments } from "./arguments.js";

export interface StrictOptions {
  /** False passes over names that the table does not have. */
  readonly strict?: boolean;
}

export type Renaming = Readonly<Record<string, string>> | ReadonlyMap<string, string> | ((name: string) => string);

const strict = option.bool("It says whether every name must be a column's.", true);

export function rename(input: PlanNode, mapping: unknown, rest: readonly unknown[]): PlanNode {
  const options = readArguments("rename", { strict }, [], rest);
  let pairs: [unknown, unknown][];
  if (typeof mapping === "function") pairs = input.columns.map(({ field }) => [field.name, mapping(field.name)]);
  else if (isMap(mapping)) pairs = [...mapping];
  else if (isRecord(mapping)) pairs = Object.entries(mapping);
  else throw new BroadheadError("type", `rename takes an object such as { old: "new" }, not ${showValue(mapping)}.`);
  for (const [old, name] of pairs) {
    if (typeof name !== "string")
      throw new BroadheadError(
        "type",
        `rename: the new name of ${showValue(old)} is ${showValue(name)}, not a string.`,
      );
    if (options.strict) columnNamed(input.columns, old as string);
  }
  const names = new Map(pairs as [string, string][]);
  const outputs = input.columns.map((column) => {
    const name = names.get(column.field.name) ?? column.field.name;
    return name === column.field.name ? column : computed(name, column);
  });
  const result = projected(input, outputs);
  checkDistinct(
    "rename",
    result.columns.map(({ field }) => field.name),
  );
  return result;
}

export function drop(input: PlanNode, given: readonly unknown[]): PlanNode {
  const options = readArguments("drop", { columns: columnsOption("They are left out."), strict }, "columns", given);
  const names = new Set(input.columns.map(({ field }) => field.name));
  const choices = (options.columns ?? []).filter((each) => options.strict || isSelector(each) || names.has(each.name));
  const dropped = new Set(columnsOf(input.columns, choices));
  return projected(
    input,
    input.columns.filter((column) => !dropped.has(column)),
  );
}

// Reading the arguments of `join`.

import { isRecord, showValue } from "../arrow/infer.js";
import { BroadheadError } from "../errors.js";
import { option } from "../functions/options.js";
import { JOIN_KINDS, type JoinKind } from "../plan/node.js";
import type { JoinSettings } from "../plan/verbs/join.js";
import type { Expr } from "./expr.js";
import { isOutput, toTerm } from "./operands.js";
import type { OrderOptions } from "./ordering.js";
import { readArguments } from "./verbs/arguments.js";

export type Names = string | readonly string[];

export interface JoinOptions extends OrderOptions {
  /** The keys, if both tables have them under these names. */
  readonly on?: Names;
  readonly leftOn?: Names;
  readonly rightOn?: Names;
  /** `inner` by default. A `cross` join takes no keys, and pairs every row with every row. */
  readonly how?: JoinKind | "cross";
  /** A further condition for a pair of rows to match. It names columns as the inner join would. */
  readonly where?: Expr;
  /** Added to the name of a right column that the left table has too. `_right` by default. */
  readonly suffix?: string;
}

export type JoinArguments = [on: Names | JoinOptions] | [on: Names, options: JoinOptions];

export function readNames(value: unknown): string[] | undefined {
  const names = [value].flat();
  return names.length > 0 && names.every((name) => typeof name === "string") ? names : undefined;
}

const keyNames = option.optional(option.other("They name the keys.", "a name or an array of names", readNames));
const FIELDS = {
  on: keyNames,
  leftOn: keyNames,
  rightOn: keyNames,
  how: option.choice("It says which rows to keep.", [...JOIN_KINDS, "cross"], "inner"),
  where: option.optional(
    option.other("It says which pairs match.", "an expression", (value) =>
      isOutput(value) ? toTerm(value) : undefined,
    ),
  ),
  suffix: option.string("It renames right columns.", "_right"),
  maintainOrder: option.bool("It says whether the rows must come in the promised order.", true),
};

export function joinSettingsOf(given: readonly unknown[]): JoinSettings {
  if (!isRecord(given[0]) && !readNames(given[0])) {
    throw new BroadheadError(
      "type",
      `join takes the keys' names or options such as { on }, not ${showValue(given[0])}.`,
    );
  }
  const options = readArguments("join", FIELDS, ["on", "how"], given);
  const { on, how, suffix } = options;
  const rest = { where: options.where ?? undefined, suffix, ordered: options.maintainOrder };
  const [leftOn, rightOn] = [options.leftOn ?? on, options.rightOn ?? on];
  if (how === "cross") {
    if (leftOn || rightOn)
      throw new BroadheadError("invalid", "A cross join takes no keys. Leave them out, or choose another `how`.");
    return { leftOn: [], rightOn: [], how: "inner", ...rest };
  }
  if (!leftOn && !rightOn && rest.where) return { leftOn: [], rightOn: [], how, ...rest };
  if (!leftOn || !rightOn || (on && (options.leftOn || options.rightOn))) {
    throw new BroadheadError("invalid", "join needs its keys: either `on`, or both `leftOn` and `rightOn`.");
  }
  if (leftOn.length !== rightOn.length) {
    throw new BroadheadError("invalid", `join got ${leftOn.length} left keys but ${rightOn.length} right keys.`);
  }
  return { leftOn, rightOn, how, ...rest };
}

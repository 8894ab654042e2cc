// The arguments of `groupByDynamic`.

import { showValue } from "../../arrow/infer.js";
import { type DataType, isInteger, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { meanTicksOf, NO_SPAN, type Span } from "../../functions/polars/periods.js";
import { tickOf } from "../../functions/temporal/clock.js";
import { inClass } from "../../functions/type-class.js";
import type { PlanNode } from "../../plan/node.js";
import { typeOf } from "../../plan/traits.js";
import { aggregatedByWindows, timeTypeOf, WEEKDAYS, type Windows } from "../../plan/verbs/dynamic.js";
import { resolver } from "../../plan/verbs/resolve.js";
import { valueTypeOf } from "../../plan/verbs/terms.js";
import { namedTerms, type Outputs } from "../outputs.js";
import { keyOption, readArguments } from "./arguments.js";
import { type Length, lengthOption, partsOfLength } from "./intervals.js";

export interface GroupByDynamicOptions {
  /** The step between the windows' starts, such as "15m", "1w" or "1mo". For integers it is a number. */
  readonly every: Length;
  /** The windows' length. By default it is `every`, and a longer one makes them overlap. */
  readonly period?: Length;
  /** Moves all windows by this much. */
  readonly offset?: Length;
  /** Which ends belong to a window. `left` by default. */
  readonly closed?: Windows["closed"];
  /** What the index column shows of a window: its start (`left`, the default), its end, or its earliest time. */
  readonly label?: Windows["label"];
  /** Further keys. Each of their groups has windows of its own. */
  readonly groupBy?: Outputs;
  /** The first window starts at a multiple of `every` (`window`, the default), at the earliest time, or on a weekday. */
  readonly startBy?: Windows["startBy"];
  /** Adds the columns `_lower_boundary` and `_upper_boundary`. */
  readonly includeBoundaries?: boolean;
}

const refusal = (text: string): BroadheadError => new BroadheadError("invalid", `groupByDynamic: ${text}`);

function spanOf(name: string, given: Length, indexType: DataType): Span {
  const [months, days, rest] = partsOfLength(`groupByDynamic: ${name}`, given, indexType);
  const type = timeTypeOf(indexType);
  const tick = isInteger(type) ? 1n : tickOf(type);
  const what = `${name} cannot be ${showValue(given)}`;
  if (rest % tick !== 0n) throw refusal(`${what}, which is finer than ${typeName(type)} holds.`);
  const span: Span = [months, days, rest / tick];
  const ticks = meanTicksOf(span, type);
  if (name !== "offset" && ticks <= 0n) throw refusal(`${what}. It must be more than 0.`);
  if (BigInt.asIntN(63, ticks) !== ticks) throw refusal(`${what}, which is longer than ${typeName(type)} holds.`);
  return span;
}

export function windowsOf(input: PlanNode, given: readonly unknown[]): Windows {
  const fields = {
    indexColumn: keyOption("It holds the times."),
    every: lengthOption('It is the step between the windows, such as "1d".'),
    period: option.optional(lengthOption("It is the windows' length.")),
    offset: option.optional(lengthOption("It moves the windows.")),
    closed: option.choice("It says which ends belong to a window.", ["left", "right", "both", "none"], "left"),
    label: option.choice("It says what stands for a window.", ["left", "right", "datapoint"], "left"),
    groupBy: option.optional(option.other("They are further keys.", "names or expressions", (keys) => keys as Outputs)),
    startBy: option.choice("It says where the first window starts.", ["window", "datapoint", ...WEEKDAYS], "window"),
    includeBoundaries: option.bool("It says whether to add the windows' bounds.", false),
  };
  const options = readArguments("groupByDynamic", fields, ["indexColumn"], given);
  const { closed, label, startBy, includeBoundaries } = options;
  const [index, ...more] = namedTerms("groupByDynamic", input, [options.indexColumn]);
  if (!index || more.length > 0) throw refusal("the selector of the index must pick exactly one column.");
  const type = valueTypeOf(typeOf(resolver(input.columns)(index[1])));
  if (!isInteger(type) && !inClass(type, "date") && type.id !== "timestamp") {
    const found = `${JSON.stringify(index[0])} is ${typeName(type)}`;
    throw new BroadheadError(
      "type",
      `groupByDynamic needs timestamps, dates or integers, but ${found}. Cast it first.`,
    );
  }
  const every = spanOf("every", options.every, type);
  if (every.filter(Boolean).length > 1)
    throw refusal(
      `every cannot be ${showValue(options.every)}. Write it in months, in days or in smaller units alone.`,
    );
  const isWeekly = /^\+?\d+w$/.test(String(options.every));
  if (startBy !== "window" && startBy !== "datapoint" && !isWeekly)
    throw refusal(`startBy can be "${startBy}" only if every is in weeks, as in "1w".`);
  if (startBy === "datapoint" && options.offset !== null)
    throw refusal('offset has no effect if startBy is "datapoint".');
  const period = options.period === null ? every : spanOf("period", options.period, type);
  const offset = options.offset === null ? NO_SPAN : spanOf("offset", options.offset, type);
  const keys = options.groupBy === null ? [] : namedTerms("groupByDynamic", input, [options.groupBy]);
  const windows = { index, keys, every, isWeekly, period, offset, closed, label, startBy, includeBoundaries };
  // Checks the keys now.
  aggregatedByWindows(input, windows, []);
  return windows;
}

// Adds to an error about a call's types what the user needs to mend it: the columns' names, and the likely slip.

import { parseInterval } from "../../arrow/interval-text.js";
import { type DataType, isBytes, isTemporal, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { inClass } from "../../functions/type-class.js";
import { valueTypeOf } from "./terms.js";

/** A column or an expression, which has a type, or else a plain value. */
export interface Operand {
  readonly name?: string;
  readonly type?: DataType;
  readonly value?: unknown;
}

function remedyFor(value: unknown, beside: DataType): string | undefined {
  if (typeof value === "number" && isBytes(beside))
    return `${value} is a number. Write "${value}" for text, or cast the column to a number first.`;
  if (typeof value !== "string" || isBytes(beside)) return undefined;
  const text = JSON.stringify(value);
  if (inClass(beside, "number") && value.trim() !== "" && !Number.isNaN(Number(value)))
    return `${text} is text. For the number, write ${value} without quotes.`;
  if (!isTemporal(beside)) return `${text} is text. For a column of that name, write col(${text}).`;
  if (!inClass(beside, "instant")) return `${text} is not a value of that type.`;
  if (parseInterval(value)) return `To move a date or a time by an interval, write offsetBy(${text}).`;
  const example = beside.id === "timestamp" && beside.timezone ? "2024-02-29T13:05:00Z" : "2024-02-29";
  return `${text} is not a value of that type. Write a Date, or text such as "${example}".`;
}

export function explained<T>(work: () => T, operands: () => readonly Operand[]): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof BroadheadError && error.message.includes("no kernel matching"))) throw error;
    const given = operands();
    const beside = given.find(({ type }) => type)?.type;
    const notes = given.flatMap(({ name, type, value }) => {
      if (type) return name ? `The column ${JSON.stringify(name)} has type ${typeName(type)}.` : [];
      return (beside && remedyFor(value, valueTypeOf(beside))) ?? [];
    });
    throw new BroadheadError(error.kind, [error.message, ...notes].join(" "));
  }
}

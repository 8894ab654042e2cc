// Declaring a method that has Polars' name, and reading its arguments.

import { isRecord, showValue } from "../../arrow/infer.js";
import { toValues } from "../../arrow/values.js";
import { BroadheadError, suggest } from "../../errors.js";
import { camelCase, type OptionField, type OptionsSpec, option, readOptions } from "../../functions/options.js";
import type { Term } from "../../plan/term.js";
import type { Expr } from "../expr.js";
import type { Operand } from "../methods.js";
import { TypedValue, toTerm } from "../operands.js";
import { nameOrTerm } from "./terms.js";

/** An expression, a Column, an array with a value for each row, or a plain value. */
export type Argument = Expr | Operand;

export interface Parameter<T = unknown> extends OptionField<T> {
  /** Set if it has a value for each row. For `name`, a string is the name of a column, and not text. */
  readonly operand?: "value" | "name";
  /** Set if an object in its position is its value, and not the call's named arguments. */
  readonly takesObject?: boolean;
  /** Set if the method gets whatever was given, even a null, as a `Given`. */
  readonly takesAnything?: boolean;
}

export type Parameters<A> = { readonly [Name in keyof A]: Parameter<A[Name]> };

export interface Method<A = Record<string, unknown>> {
  /** In Polars' order. Each can be given by position, or by name in an object that ends the call. */
  readonly parameters: Parameters<A>;
  /** Set if it gives one value for all rows. */
  readonly aggregates?: boolean;
  /** Set if a value given by position would leave in doubt which parameter is meant. */
  readonly onlyNamed?: boolean;
  build(value: Term, args: A): Term;
}

export function method<A>(parameters: Parameters<A>, build: Method<A>["build"]): Method {
  return { parameters, build } as Method;
}

export function aggregate<A>(parameters: Parameters<A>, build: Method<A>["build"]): Method {
  return { ...method(parameters, build), aggregates: true };
}

export function operand(doc: string, strings: "value" | "name" = "value"): Parameter<Term> {
  return { ...option.other(doc, "Argument", (term) => term as Term), operand: strings };
}

export interface Given {
  readonly given: unknown;
}

/** A parameter whose method checks the value itself. */
export function anything(doc: string): Parameter<Given> {
  return { ...option.other(doc, "unknown", (value) => value as Given), takesAnything: true };
}

/** The arguments under their parameters' names. An `undefined` counts as left out. */
function byName(caller: string, parameters: Method["parameters"], given: readonly unknown[]): Map<string, unknown> {
  const names = Object.keys(parameters);
  const last = given.at(-1);
  const isName = (key: string): boolean => names.includes(camelCase(key));
  const { takesObject, kind } = parameters[names[given.length - 1]] ?? {};
  const isValue = (record: object): boolean =>
    kind === "type"
      ? "id" in record
      : Boolean(takesObject) && !(Object.keys(record)[0] && Object.keys(record).every(isName));
  const named = isRecord(last) && !isValue(last) ? last : undefined;
  const positional = named ? given.slice(0, -1) : given;
  if (positional.length > names.length) {
    const taken = names.length === 0 ? "no arguments" : `at most ${names.length} (${names.join(", ")})`;
    throw new BroadheadError("type", `${caller} takes ${taken}, but got ${showValue(positional[names.length])} too.`);
  }
  const found = new Map(positional.flatMap((value, i) => (value === undefined ? [] : [[names[i], value] as const])));
  for (const [key, value] of Object.entries(named ?? {})) {
    if (!isName(key))
      throw new BroadheadError("type", `${caller} has no option ${JSON.stringify(key)}. ${suggest(key, names)}`);
    if (found.has(camelCase(key))) throw new BroadheadError("type", `${caller} got two values for ${key}.`);
    if (value !== undefined) found.set(camelCase(key), value);
  }
  return found;
}

/** Checks a call's arguments, adds the defaults, and turns the operands into terms with `termOf`. */
export function readArguments<A>(
  caller: string,
  parameters: Parameters<A>,
  given: readonly unknown[],
  termOf: (value: unknown) => Term = toTerm,
): A {
  const fields = parameters as Method["parameters"];
  const values = byName(caller, fields, given);
  for (const [name, { operand, takesAnything, required, kind, doc }] of Object.entries(fields)) {
    const value = values.get(name);
    if (value === undefined && required) throw new BroadheadError("type", `${caller} needs ${name}. ${doc}`);
    if (value === undefined || (value === null && !required && !takesAnything)) continue;
    if (takesAnything) values.set(name, { given: value });
    else if (operand) values.set(name, operand === "name" ? nameOrTerm(caller, value, termOf) : termOf(value));
    else if (value instanceof TypedValue && kind !== "other") values.set(name, toValues(value.data.scalar)[0]);
  }
  return readOptions(caller, { className: caller, fields } as OptionsSpec, Object.fromEntries(values)) as A;
}

// Makes the vocabulary's entries methods of expressions and Columns. A Column's method runs at once, as a small query.

import { isRecord } from "../../arrow/infer.js";
import { field } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { commonLength } from "../../functions/call.js";
import { camelCase } from "../../functions/options.js";
import type { Term } from "../../plan/term.js";
import { noted } from "../../plan/written.js";
import { Column, columnData } from "../column.js";
import { array } from "../create.js";
import { Expr, WITH_TERM } from "../expr.js";
import { isColumnLike, TERM, toTerm } from "../operands.js";
import { wrapTable } from "../table.js";
import { vocabulary } from "./index.js";
import { type Method, readArguments } from "./method.js";
import { sharedNames } from "./shared-names.js";

function onColumn(name: string, method: Method, self: Column, given: readonly unknown[]): unknown {
  const columns = [columnData(self)];
  // The table's columns get names that no string argument is likely to spell, since such a string names no column here.
  const nameAt = (place: number): string => (place === 0 && self.name) || `argument ${place + 1} of ${name}`;
  const termOf = (value: unknown): Term => {
    if (!(value instanceof Column || isColumnLike(value))) return toTerm(value);
    columns.push(columnData(value instanceof Column ? value : array(value)));
    return { kind: "name", name: nameAt(columns.length - 1) };
  };
  const args = readArguments(name, method.parameters, given, termOf);
  const output = new Expr(method.build({ kind: "name", name: nameAt(0) }, args), self.name);
  const fields = columns.map(({ type }, place) => field(nameAt(place), type));
  using input = wrapTable({ fields, columns, length: commonLength(name, columns) ?? 0 });
  using result = method.aggregates ? input.agg(output) : input.select(output);
  if (!method.aggregates) return result.column(0);
  const [value] = Object.values(result.toArray()[0]);
  return typeof value === "bigint" ? Number(value) : value;
}

/** The result is an expression if the receiver or an argument is one. */
export function applyMethod(name: string, method: Method, self: Expr | Column, given: readonly unknown[]): unknown {
  if (method.onlyNamed && !given.every(isRecord)) {
    const names = Object.keys(method.parameters).join(", ");
    throw new BroadheadError("type", `${name} takes its options by name. They are ${names}.`);
  }
  const values = given.flatMap((arg) => (isRecord(arg) ? Object.values(arg) : [arg]));
  if (self instanceof Column && !values.some((value) => value instanceof Expr))
    return onColumn(name, method, self, given);
  const term = noted(name, method.build(self[TERM](), readArguments(name, method.parameters, given)));
  return self instanceof Expr ? self[WITH_TERM](term) : new Expr(term);
}

type Call = (this: Expr | Column, ...given: unknown[]) => unknown;

function define(prototype: object, name: string, value: Call): void {
  Object.defineProperty(value, "name", { value: name });
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

/** Arrow's functions must be installed first. */
export function installVocabulary(): void {
  for (const { prototype } of [Column, Expr]) {
    for (const [name, method] of Object.entries(vocabulary)) {
      if (name in prototype) throw new Error(`${name} would hide a method.`);
      define(prototype, name, function (...given) {
        return applyMethod(name, method, this, given);
      });
    }
    for (const [name, { words, values, method }] of Object.entries(sharedNames)) {
      const arrows: Call = Reflect.get(prototype, name);
      define(prototype, name, function (...given) {
        const selects = (arg: unknown): boolean | undefined =>
          isRecord(arg)
            ? Object.keys(arg).some((key) => words.includes(camelCase(key)))
            : values?.includes(arg as string);
        return given.some(selects) ? applyMethod(name, method, this, given) : arrows.apply(this, given);
      });
    }
  }
}

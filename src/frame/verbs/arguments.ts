// Reading a verb's arguments. As in Python, each may be given by position or by its name in the object that ends the call.

import { isRecord } from "../../arrow/infer.js";
import { BroadheadError, checkNoMore } from "../../errors.js";
import { camelCase, type OptionField, type OptionsSpec, option, readOptions } from "../../functions/options.js";
import { col, Expr } from "../expr.js";
import { type Choice, checkedColumns, readColumns } from "../selectors.js";

export const columnsOption = (doc: string): OptionField<Choice[] | null> =>
  option.optional(option.other(doc, "names of columns or selectors", readColumns));

/** One column, by its name or as an expression. */
export const keyOption = (doc: string): OptionField<Expr> =>
  option.other(doc, "a name or an expression", (value) =>
    typeof value === "string" ? col(value) : value instanceof Expr ? value : undefined,
  );

/** `positional` lists the parameters that may be given by position. A single name takes any number of columns. */
export function readArguments<O>(
  verb: string,
  fields: OptionsSpec<O>["fields"],
  positional: NoInfer<keyof O & string> | readonly NoInfer<keyof O & string>[],
  given: readonly unknown[],
): O {
  const last = given.at(-1);
  const [values, named] = isRecord(last) ? [given.slice(0, -1), last] : [given, {}];
  let placed: [string, unknown][];
  if (typeof positional === "string") {
    const columns = values.filter((value) => value !== null);
    checkedColumns(verb, columns);
    placed = columns.length > 0 ? [[positional, columns]] : [];
  } else {
    checkNoMore(verb, values.slice(positional.length));
    placed = values.slice(0, positional.length).map((value, i) => [positional[i], value]);
  }
  placed = placed.filter(([, value]) => value !== undefined);
  const twice = Object.keys(named).find((key) => placed.some(([name]) => name === camelCase(key)));
  if (twice) throw new BroadheadError("type", `${verb} got ${twice} twice: by position, and as an option.`);
  const spec = { className: verb, fields } as OptionsSpec;
  return readOptions(verb, spec, { ...Object.fromEntries(placed), ...named }) as O;
}

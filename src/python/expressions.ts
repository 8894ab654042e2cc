// Python records a `col` expression as steps, and sends them all when it is used. A step names earlier ones by their
// places: the one that it goes on `from`, and the `parts` that stand for some of its arguments. A method
// that goes on from no step is one of the package's functions, such as `when`, or if it `selects`, one of `selectors`.

import * as engine from "../api.js";
import { col, Expr } from "../api.js";
import { toValues } from "../arrow/values.js";
import { callExpr } from "../frame/call.js";
import { TypedValue, toTerm } from "../frame/operands.js";
import { declarationOf } from "../functions/index.js";
import { camelCase, type GivenOptions } from "../functions/options.js";
import { asList, asRecord, asText, type Message, malformed } from "./channel.js";
import { callMember } from "./members.js";

/** Python sends dates, decimals and pyarrow's scalars with their types. Most options want them plain. */
export function optionsFor(name: string, given: unknown): GivenOptions {
  const fields = declarationOf(name).options?.fields ?? {};
  const read = ([key, value]: [string, unknown]): [string, unknown] => {
    const plain = value instanceof TypedValue && fields[camelCase(key)]?.kind !== "other";
    return [key, plain ? toValues(value.data.scalar)[0] : value];
  };
  return Object.fromEntries(Object.entries(asRecord(given ?? {}, "options")).map(read));
}

function step(built: readonly Expr[], wire: unknown, decode: (wire: unknown) => unknown): Expr {
  const { function: called, method, column, args, options, ...links } = asRecord(wire, "a step of an expression");
  if (column !== undefined) return col(column as string);
  const earlier = (place: unknown): Expr => {
    if (typeof place === "number" && built[place]) return built[place];
    throw malformed("a step of an expression names no earlier one");
  };
  const from = links.from === null ? undefined : earlier(links.from);
  const parts = asRecord(links.parts, "the parts of a step");
  const values = asList(decode(args), "arguments").map((value, i) => (i in parts ? earlier(parts[i]) : value));
  if (method !== undefined)
    return callMember(from ?? (links.selects ? engine.selectors : engine), asText(method, "a method"), values) as Expr;
  if (called === undefined) return new Expr(toTerm(values[0]));
  const name = asText(called, "a function");
  return callExpr(name, from ? [from, ...values] : values, optionsFor(name, decode(options)));
}

export function buildExpression({ expr }: Message, decode: (wire: unknown) => unknown): Expr | undefined {
  const built: Expr[] = [];
  for (const wire of asList(expr, "an expression")) built.push(step(built, wire, decode));
  return built.at(-1);
}

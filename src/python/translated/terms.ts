// The expressions of a translated query. Each is a list: its kind, the place of its detail among the query's values, and
// the places of its arguments among the earlier terms.
//
//   column     the detail is its name
//   constant   its value, and the name of its type
//   call       a declared function's name, and its options
//   method     the name of a method of Expr, and its options
//   when       nothing: the arguments are the condition and the two values
//   over       a direction for each of the arguments that order the window
//   conform    the type that Polars gives its argument

import { Expr, when } from "../../api.js";
import { givenType } from "../../arrow/parse-type.js";
import type { DataType } from "../../arrow/type.js";
import { Column, columnData } from "../../frame/column.js";
import { kept, toTerm } from "../../frame/operands.js";
import { called, literal } from "../../frame/vocabulary/terms.js";
import { type Direction, overTerm, type PlanColumn, type Term } from "../../plan/term.js";
import { resolver } from "../../plan/verbs/resolve.js";
import { malformed } from "../channel.js";
import { callMember } from "../members.js";
import { conformed } from "./types.js";

export type TermWire = readonly [kind: string, detail: number, ...args: number[]];

function optionsOf(given: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name, value instanceof Column ? kept(columnData(value)) : value]),
  );
}

function built(kind: string, detail: unknown, args: Term[]): Term {
  const [first, ...rest] = args.map((arg) => new Expr(arg));
  switch (kind) {
    case "column":
      return { kind: "name", name: detail as string };
    case "constant": {
      const [value, type] = detail as [unknown, string];
      return literal(value, givenType(type));
    }
    case "call": {
      const [name, options] = detail as [string, object];
      return called(name, args, optionsOf(options));
    }
    case "method": {
      const [name, options] = detail as [string, object];
      return toTerm(callMember(first, name, Object.keys(options).length > 0 ? [...rest, options] : rest));
    }
    case "when":
      return toTerm(when(first).then(rest[0]).otherwise(rest[1]));
    case "over": {
      const directions = detail as Direction[];
      const end = args.length - directions.length;
      return overTerm(args[0], args.slice(1, end), args.slice(end), directions);
    }
    case "conform":
      return conformed(args[0], givenType(detail as DataType | string));
    default:
      throw malformed("a term has no known kind");
  }
}

/** Makes a function that gives the term at a place, resolved over these columns. */
export function termReader(
  wires: readonly TermWire[],
  values: readonly unknown[],
  columns: readonly PlanColumn[],
): (place: number) => Term {
  const resolve = resolver(columns);
  const done = new Map<number, Term>();
  const read = (place: number): Term => {
    const [kind, detail, ...args] = wires[place];
    const term = done.get(place) ?? resolve(built(kind, values[detail], args.map(read)));
    done.set(place, term);
    return term;
  };
  return read;
}

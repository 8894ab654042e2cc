// Remedies for JavaScript's own errors, where their likely cause is a mistake with the engine's objects.

import { types } from "node:util";
import { loadedEngine, nearestName } from "../../src/kernel-api.js";
import { variables } from "./variables.js";

/** What pandas, Polars and SQL call some of the engine's methods. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  where: "filter",
  query: "filter",
  limit: "head",
  orderBy: "sort",
  sortValues: "sort",
  assign: "withColumns",
  merge: "join",
  distinct: "unique",
  melt: "unpivot",
  astype: "cast",
  avg: "mean",
  len: "count",
  pow: "power",
  mod: "modulo",
  diff: "pairwiseDiff",
  toUppercase: "utf8Upper",
  toUpperCase: "utf8Upper",
  toLowercase: "utf8Lower",
  toLowerCase: "utf8Lower",
  includes: "contains",
};

function membersOf(object: object | null): string[] {
  if (object === null || object === Object.prototype) return [];
  return [...Object.getOwnPropertyNames(object), ...membersOf(Object.getPrototypeOf(object))];
}

function missingMethod(receiver: string, name: string): string | undefined {
  const engine = loadedEngine();
  const isVariable = /^[\w$]+$/.test(receiver);
  const value =
    receiver === "bh" ? engine : isVariable && variables.has(receiver) ? variables.get(receiver) : undefined;
  if (types.isPromise(value) || /^py\.[\w$]+$/.test(receiver))
    return `${receiver} is a promise. Put \`await\` before what made it.`;
  if (!engine) return undefined;
  const classes = [engine.Table, engine.Stream, engine.Expr, engine.Column, engine.GroupBy];
  const isKnown = value === engine || classes.some((own) => value instanceof own);
  // The end of a chain of calls could be any of the engine's objects.
  if (!isKnown && !receiver.endsWith(")")) return undefined;
  const members = isKnown ? membersOf(value as object) : classes.flatMap(({ prototype }) => membersOf(prototype));
  if (members.includes(name)) return undefined;
  const meant = members.find((member) => member === OTHER_NAMES[name]) ?? nearestName(name, members);
  return meant && `Did you mean ${JSON.stringify(meant)}?`;
}

/** A sentence to add to a TypeError's message. `line` is the code that raised it. */
export function hintFor(message: string, line = ""): string | undefined {
  const [, receiver, name] = /^(.+)\.([\w$]+) is not a function$/.exec(message) ?? [];
  if (receiver) return missingMethod(receiver, name);
  const [, member] = /^Cannot read properties of undefined \(reading '(\w+)'\)$/.exec(message) ?? [];
  const [, space] = (member && new RegExp(`\\)\\.(str|dt)\\.${member}\\b`).exec(line)) || [];
  return space && `Expressions have no \`${space}\`. Call the method on the expression itself.`;
}

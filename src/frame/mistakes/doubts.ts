// Warnings about code that runs as written, but probably not as meant. They read plans and metadata, and never rows.

import { isInteger } from "../../arrow/type.js";
import { declarations } from "../../functions/index.js";
import { camelCase } from "../../functions/options.js";
import type { PlanNode } from "../../plan/node.js";
import { argumentsOf, type Call, columnsIn, type PlanColumn, partsOf, type Term } from "../../plan/term.js";
import { typeOf } from "../../plan/traits.js";
import { valueTypeOf } from "../../plan/verbs/terms.js";
import { madeBy, termsOf } from "../../plan/walk.js";
import { writtenOf } from "../../plan/written.js";
import { warnOfDoubt } from "../../warnings.js";

const TESTS_OF_NULL = new Set(["is_null", "is_valid"]);
const NEVER_NULL = new Set([
  ...TESTS_OF_NULL,
  "is_in",
  "coalesce",
  "fill_null",
  "count",
  "count_all",
  "count_distinct",
]);

/** Whether the term, over the node's inputs, reads a column that is known to hold nulls. A file's are not known yet. */
function readsNulls(node: PlanNode, term: Term, seen = new Set<Term>()): boolean {
  if (seen.has(term) || (term.kind === "call" && NEVER_NULL.has(term.name))) return false;
  seen.add(term);
  if (term.kind !== "column") return argumentsOf(term).some((arg) => readsNulls(node, arg, seen));
  return node.inputs.some((input) => input.columns.includes(term) && holdsNulls(input, term, seen));
}

function holdsNulls(node: PlanNode, column: PlanColumn, seen: Set<Term>): boolean {
  if (node.kind === "table") return node.data[node.columns.indexOf(column)].chunks.some(({ validity }) => validity);
  if (madeBy(node).includes(column)) {
    const own = "computed" in node ? node.computed.find((each) => each.column === column) : undefined;
    return own !== undefined && readsNulls(node, own.term, seen);
  }
  const side = node.inputs.findIndex(({ columns }) => columns.includes(column));
  if (node.kind === "join" && ["full", side === 0 ? "right" : "left"].includes(node.how)) return true;
  // A filter that reads the column has most likely dropped its nulls.
  if (node.kind === "filter" && columnsIn(node.predicates).includes(column)) return false;
  return side >= 0 && holdsNulls(node.inputs[side], column, seen);
}

/** Whether a null on one side could meet a value on the other that would decide the answer alone. */
function nullMatters(node: PlanNode, { args }: Call): boolean {
  const columns = args.map((arg) => columnsIn([arg]));
  return args.some((arg, i) => {
    const [other, own] = [args[1 - i], columns[i]];
    const tested = [...partsOf([other])].filter((part) => part.kind === "call" && TESTS_OF_NULL.has(part.name));
    const isTest = arg.kind === "call" && NEVER_NULL.has(arg.name);
    if (!isTest && columnsIn(tested).some((column) => own.includes(column))) return true;
    // Two conditions on one column are null in the same rows.
    const isSame = own.length === 1 && columns[1 - i].length === 1 && own[0] === columns[1 - i][0];
    return !isSame && readsNulls(node, arg);
  });
}

function checkCall(node: PlanNode, call: Call): void {
  const { name, site } = writtenOf(call) ?? {};
  if (name === "divide" && call.args.every((arg) => isInteger(valueTypeOf(typeOf(arg))))) {
    const remedy = "Use truediv to keep it, or floordiv for a whole number.";
    warnOfDoubt("integerDivision", `Dividing integers drops the fraction, so 90 by 60 gives 1. ${remedy}`, site);
  }
  if ((name === "or" || name === "and") && nullMatters(node, call)) {
    const fault = `The method ${name} gives null wherever either side is null, even if the other is ${name === "or"}.`;
    warnOfDoubt("nullLogic", `${fault} Use bh.${name}(a, b), or in Python a ${name === "or" ? "|" : "&"} b.`, site);
  }
}

/** Looks over the nodes that a verb has built on top of `below`. */
export function checkNodes(node: PlanNode, below: readonly PlanNode[]): void {
  if (below.includes(node)) return;
  for (const part of partsOf(termsOf(node))) if (part.kind === "call") checkCall(node, part);
  for (const input of node.inputs) checkNodes(input, below);
}

export function checkConditions(conditions: readonly unknown[]): void {
  if (!conditions.includes(false)) return;
  const cause = "That is what `===`, `!` or Python's `is` makes of an expression.";
  warnOfDoubt("operators", `filter got a plain false, and keeps no rows. ${cause} Use eq, isNull or bh.not.`);
}

const POLARS_AGGREGATES = ["std", "var", "nUnique", "nunique", "len", "size", "avg"];

function namesAggregate(text: string): boolean {
  const isDeclared = [...declarations.values()].some(
    ({ name, kind }) => kind === "grouped" && camelCase(name.slice("hash_".length)) === camelCase(text),
  );
  return isDeclared || POLARS_AGGREGATES.includes(camelCase(text));
}

/** For `{ name: text }` among a verb's outputs, which makes a column that holds the text. */
export function checkText(verb: string, columns: readonly PlanColumn[], name: string, text: string): void {
  const [own, quoted] = [name, text].map((each) => JSON.stringify(each));
  const meant =
    verb === "agg" && namesAggregate(text)
      ? `For the aggregate, write col(${own}).${text}()`
      : columns.some(({ field }) => field.name === text) && `For the column, write col(${quoted})`;
  if (!meant) return;
  warnOfDoubt(
    "textAsConstant",
    `${verb} gives ${own} the text ${quoted} in every row. ${meant}; for the text, bh.lit(${quoted}).`,
  );
}

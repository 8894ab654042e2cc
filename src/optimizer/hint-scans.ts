// Tells each scan what the filter above it demands of single columns, so that it can skip files, row groups and pages.

import { fromExactValues, fromValues } from "../arrow/build.js";
import { type ArrayData, isScalar } from "../arrow/data.js";
import { type DataType, sameType } from "../arrow/type.js";
import type { ScanHint } from "../io/source.js";
import type { Plan, PlanNode, ScanNode } from "../plan/node.js";
import type { Term } from "../plan/term.js";
import { mapInputs, mapRoots, withInputs } from "../plan/walk.js";
import { firstIsValid } from "../primitives/rows/accessors.js";
import { decoded, placeholder } from "../primitives/rows/row-expr.js";

/** Each comparison, and the same with its arguments exchanged. */
const MIRRORED = {
  equal: "equal",
  less: "greater",
  less_equal: "greater_equal",
  greater: "less",
  greater_equal: "less_equal",
} as const;

function constantOf(term: Term, type: DataType): ArrayData | undefined {
  const value =
    term.kind === "literal"
      ? fromValues([term.value], term.type)
      : term.kind === "data" && isScalar(term.data) && term.data.scalar;
  return value && sameType(value.type, type) && firstIsValid(value) ? value : undefined;
}

function hintOf(predicate: Term, { columns, positions }: ScanNode): ScanHint | undefined {
  if (predicate.kind !== "call") return undefined;
  const { name, args, options } = predicate;
  const side = args.findIndex(({ kind }) => kind === "column");
  const tested = args[side];
  if (tested?.kind !== "column") return undefined;
  const column = positions[columns.indexOf(tested)];
  const { type } = decoded(placeholder(tested.field.type));
  if (name === "is_valid" || (name === "is_null" && !options.nanIsNull)) return { column, test: name };
  if (name === "is_in") {
    const set = options.valueSet;
    const values =
      Array.isArray(set) && set.every((value) => value !== null && value !== undefined) && fromExactValues(set, type);
    return values ? { column, test: name, values } : undefined;
  }
  if (!Object.hasOwn(MIRRORED, name)) return undefined;
  const test = name as keyof typeof MIRRORED;
  const values = constantOf(args[1 - side], type);
  return values && { column, test: side === 0 ? test : MIRRORED[test], values };
}

function rewritten(node: PlanNode): PlanNode {
  const [input] = node.inputs;
  if (node.kind !== "filter" || input.kind !== "scan") return mapInputs(node, rewritten);
  return withInputs(node, [
    { ...input, hints: node.predicates.flatMap((predicate) => hintOf(predicate, input) ?? []) },
  ]);
}

export function hintScans(plan: Plan): Plan {
  return mapRoots(plan, rewritten);
}

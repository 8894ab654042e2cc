// A join without keys would test every pair of rows. This finds the inequalities between its two sides, by which the
// executor rules most pairs out. The conditions themselves stay where they are.

import { haveOrderWords } from "../functions/sets/ordered-keys.js";
import type { JoinNode, JoinRange, Plan, PlanNode } from "../plan/node.js";
import { columnsIn, type Term } from "../plan/term.js";
import { traitsOf, typeOf } from "../plan/traits.js";
import { mapInputs, mapRoots, readsOnly, withInputs } from "../plan/walk.js";

type Pair = readonly [low: Term, high: Term];

const argumentsIf = (name: string, term?: Term): readonly Term[] =>
  term?.kind === "call" && term.name === name ? term.args : [];

/** `low.lt(high)` of floats, which the vocabulary writes as "not at least, and not NaN". */
function floatsLess(term?: Term): Pair | undefined {
  const [notAbove, isNan] = argumentsIf("and_not", term);
  const [low, high] = argumentsIf("greater_equal", argumentsIf("invert", notAbove)[0]);
  const tested = argumentsIf("not_equal", isNan);
  return tested.length > 0 && tested.every((each) => each === low) ? [low, high] : undefined;
}

/** Two terms of which the first is at most the second wherever the condition is true, if NaN is the greatest float. */
function orderedBy(condition: Term): Pair | undefined {
  if (condition.kind !== "call") return undefined;
  const { name, args } = condition;
  if (name === "less" || name === "less_equal") return [args[0], args[1]];
  if (name === "greater" || name === "greater_equal") return [args[1], args[0]];
  const denied = floatsLess(argumentsIf("invert", condition)[0]);
  return denied ? [denied[1], denied[0]] : floatsLess(condition);
}

function withRanges(node: JoinNode, above: readonly Term[]): JoinNode {
  if (node.keys.length > 0) return node;
  const [onLeft, onRight] = node.inputs.map(({ columns }) => readsOnly(columns));
  const suits = (term: Term): boolean => traitsOf(term).isSafe && columnsIn([term]).length > 0;
  const ranges = [...node.where, ...above].flatMap((condition): JoinRange[] => {
    const pair = orderedBy(condition);
    if (!pair?.every(suits) || !haveOrderWords(typeOf(pair[0]), typeOf(pair[1]))) return [];
    const [low, high] = pair;
    if (onLeft(low) && onRight(high)) return [{ left: low, right: high, lower: "left" }];
    return onRight(low) && onLeft(high) ? [{ left: high, right: low, lower: "right" }] : [];
  });
  return ranges.length > 0 ? { ...node, ranges } : node;
}

function rewritten(given: PlanNode): PlanNode {
  const node = mapInputs(given, rewritten);
  if (node.kind === "join") return withRanges(node, []);
  const [input] = node.inputs;
  const isOverJoin = node.kind === "filter" && input.kind === "join" && input.how === "inner";
  return isOverJoin ? withInputs(node, [withRanges(input, node.predicates)]) : node;
}

export function addJoinRanges(plan: Plan): Plan {
  return mapRoots(plan, rewritten);
}

// JavaScript cannot overload `&&`, `||`, `!` and `===`, so on an expression they give a wrong answer in silence. A cell's
// operands are checked instead. The same operators also test whether a variable is set, so only these are looked at:
// - an operand that is plainly a new expression, such as `col("a").gt(1)`, which is an error;
// - an operator whose value goes straight to a verb, which is an error too;
// - an operator whose value is kept at the top level of a cell, which gets a warning.

import type * as Es from "acorn";
import { BroadheadError, warnOfDoubt } from "../../src/kernel-api.js";
import { childrenOf, wordsIn } from "./syntax.js";

/** What becomes of a value: a verb takes it, the top level keeps it, or it is only tested or not followed. */
type Use = "verb" | "kept" | "other";
type Operator = keyof typeof REMEDIES;
export type Check = readonly [operator: Operator, isError: boolean];

const REMEDIES = {
  "&&": "Write bh.and(a, b).",
  "||": "Write bh.or(a, b). For a default where a variable is not set, write a ?? b.",
  "!": "Write bh.not(a).",
  "===": 'Write a.eq("value"), or a.isNull().',
  "!==": 'Write a.ne("value"), or a.isNotNull().',
  "? :": "Write bh.when(a).then(x).otherwise(y).",
  if: "To pick rows, use filter(a). To test a column, use its any() or all().",
};

const VERBS = new Set([
  ...["filter", "select", "withColumns", "agg", "groupBy", "sort", "join", "over", "ifElse"],
  ...["when", "then", "otherwise", "and", "or", "not", "andKleene", "orKleene"],
]);
/** A chain of calls that has one of these makes a new expression or Column. */
const MAKERS = new Set([
  ...["col", "lit", "when", "eq", "ne", "gt", "ge", "lt", "le", "isBetween", "isIn", "isNull", "isNotNull", "isValid"],
  ...["equal", "notEqual", "greater", "greaterEqual", "less", "lessEqual"],
]);

function calledName({ callee }: Es.CallExpression): string {
  const named = callee.type === "MemberExpression" && !callee.computed ? callee.property : callee;
  return named.type === "Identifier" ? named.name : "";
}

function isNew(node: Es.AnyNode): boolean {
  if (node.type !== "CallExpression") return false;
  const { callee } = node;
  return MAKERS.has(calledName(node)) || (callee.type === "MemberExpression" && isNew(callee.object));
}

const isColumnCall = (node: Es.AnyNode): boolean => node.type === "CallExpression" && calledName(node) === "column";
const isNothing = (node: Es.AnyNode): boolean =>
  (node.type === "Literal" && node.raw === "null") || (node.type === "Identifier" && node.name === "undefined");

/** The operands to check, with the arguments for `checkOperand`. */
export function operandsToCheck(code: string, program: Es.Program): Map<Es.AnyNode, Check> {
  const checks = new Map<Es.AnyNode, Check>();

  const operand = (node: Es.AnyNode, operator: Operator, use: Use): void => {
    const isError = use === "verb" || isNew(node) || isColumnCall(node);
    const mayBeExpression = /^(Identifier|(Member|Call|Chain|Logical|Conditional)Expression)$/.test(node.type);
    if (mayBeExpression && (isError || use === "kept")) checks.set(node, [operator, isError]);
    visit(node, "other");
  };

  const visit = (node: Es.AnyNode, use: Use): void => {
    if (node.type === "LogicalExpression" && node.operator !== "??") {
      // In `a && a.gt(1)`, the first `a` only guards the second.
      const guards =
        node.left.type === "Identifier" && wordsIn(code.slice(node.right.start, node.right.end)).has(node.left.name);
      operand(node.left, node.operator, guards ? "other" : use);
      visit(node.right, use);
    } else if (node.type === "UnaryExpression" && node.operator === "!") {
      operand(node.argument, "!", use);
    } else if (node.type === "BinaryExpression" && /^[=!]==?$/.test(node.operator)) {
      const sides = [node.left, node.right];
      const own = use === "kept" && sides.some(isNothing) ? "other" : use;
      for (const side of sides) operand(side, node.operator[0] === "!" ? "!==" : "===", own);
    } else if (node.type === "CallExpression") {
      visit(node.callee, "other");
      for (const argument of node.arguments) visit(argument, VERBS.has(calledName(node)) ? "verb" : "other");
    } else {
      const test = "test" in node && node.type !== "SwitchCase" ? node.test : undefined;
      if (test) operand(test, node.type === "ConditionalExpression" ? "? :" : "if", "other");
      const passesOn =
        /^(Program|Property|Variable.*|(Object|Array|Conditional|Assignment|Logical)Expression|ExpressionStatement)$/;
      for (const child of childrenOf(node)) if (child !== test) visit(child, passesOn.test(node.type) ? use : "other");
    }
  };

  visit(program, "kept");
  return checks;
}

/** Gives the value back, unless it is an expression or a Column. */
export function checkOperand<T>(value: T, operator: Operator, isError: boolean): T {
  const kind = typeof value === "object" && value !== null && Reflect.get(value, Symbol.toStringTag);
  if (kind !== "Expr" && kind !== "Column") return value;
  const what = kind === "Expr" ? "an expression" : "a Column";
  const message = `JavaScript's \`${operator}\` sees ${what} as one object, and not row by row. ${REMEDIES[operator]}`;
  if (isError) throw new BroadheadError("type", message);
  warnOfDoubt("operators", message);
  return value;
}

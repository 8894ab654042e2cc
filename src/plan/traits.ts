// What can be told of a term without data: its type, whether it can fail, and roughly what it costs.

import { layoutOf, widthOf } from "../arrow/layout.js";
import { childFields, type DataType, isFloating, storageOf } from "../arrow/type.js";
import type { Aggregation } from "../functions/aggregation.js";
import { declarationOf } from "../functions/index.js";
import { ctypeOf } from "../primitives/rows/ctype.js";
import { canFail, contains, placeholder, type RowExpr } from "../primitives/rows/row-expr.js";
import { isConstant, RowBinder } from "./bind.js";
import { argumentsOf, type Call, type Term } from "./term.js";

export interface Traits {
  /** Whether each row's value depends on that row alone. */
  readonly isRowWise: boolean;
  /** Whether it needs no kernels of its own, and so can run beside the predicates that drop some of its rows. */
  readonly fuses: boolean;
  /** Whether it is known to raise no error, whatever rows it is given. Only then may it see more rows than as written. */
  readonly isSafe: boolean;
  /** The work for a row, where reading a narrow column is 1. */
  readonly cost: number;
}

const checker = new RowBinder(({ field }) => placeholder(field.type), false, new WeakMap());

/** Throws if the term's functions do not take their arguments' types. */
export const typeOf = (term: Term): DataType => checker.bind(term).type;

/** An aggregate's plan, to look at and not to run. */
export const checkedPlan = (call: Call): Aggregation => checker.plan(call);

const STRING_COST = 6;
const SEARCH_COST = 12;

function costOf(node: RowExpr): number {
  const readsBytes = (expr: RowExpr): boolean => ctypeOf(expr.type) === "Bytes";
  if (node.kind === "column") return readsBytes(node) ? STRING_COST : Math.max(1, (widthOf(node.type) - 4) / 3);
  if (node.kind === "deferred") return node.args.some(readsBytes) ? SEARCH_COST : 2;
  if (node.kind === "materialised") return 2 * SEARCH_COST;
  return node.kind === "apply" && (node.op.guarded || node.op.heavy || node.op.detours) ? SEARCH_COST : 0;
}

const known = new WeakMap<Term, Traits>();

export function traitsOf(term: Term): Traits {
  let traits = known.get(term);
  if (traits) return traits;
  const isOwnRow =
    term.kind === "call" ? declarationOf(term.name).kind === "row" : term.kind === "column" || isConstant(term);
  const isRowWise = isOwnRow && argumentsOf(term).every((arg) => traitsOf(arg).isRowWise);
  let [fuses, fails, cost] = [true, false, 0];
  contains(checker.bind(term), (node) => {
    fuses &&= node.kind !== "materialised";
    fails ||= canFail(node);
    cost += costOf(node);
    return false;
  });
  traits = { isRowWise, fuses, isSafe: fuses && !fails, cost };
  known.set(term, traits);
  return traits;
}

/** Whether values of this type that are equal as keys are the same in every way. The two zeros of a float are not. */
export function hasExactKeys(logical: DataType): boolean {
  const type = storageOf(logical);
  if (type.id === "dictionary") return hasExactKeys(type.value);
  // The nulls of a union's members are one key.
  if (isFloating(type) || layoutOf(type).kind.endsWith("union")) return false;
  return childFields(type).every((child) => hasExactKeys(child.type));
}

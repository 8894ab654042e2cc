// Rewrites of row expressions that need the data, and so wait until a kernel is about to run.

import { asCoded } from "./codes.js";
import { ctypeOf } from "./ctype.js";
import { FlatProgram } from "./flat-program.js";
import { launchMap } from "./launch.js";
import { fitsArgument, type Lowered, resolve } from "./resolve.js";
import { type Applied, apply, column, lookup, type RowExpr, withOperands } from "./row-expr.js";

const computedOnCodes = new WeakMap<RowExpr, Lowered>();

/** Whether it is the same in every row, as a pattern and what is prepared from it are. */
const isConstant = (expr: RowExpr): boolean =>
  expr.kind === "apply"
    ? !expr.op.faults && !expr.op.guarded && expr.args.every(isConstant)
    : expr.kind === "scalar" || expr.kind === "parameter" || expr.kind === "table";

/**
 * A function of constants and of strings that are read through codes, as those of a dictionary or of a join's build side
 * are. It is computed once for each string, and its results are read through the same codes.
 */
function onCodes(call: Applied, rows: number): Lowered | undefined {
  const { op, args, ctype, type } = call;
  if (ctype || op.faults || op.writes || (op.nulls && op.nulls !== "make")) return undefined;
  const encoded = args.find(({ kind, type }) => kind !== "apply" && kind !== "scalar" && ctypeOf(type) === "Bytes");
  if (!encoded || !fitsArgument(call) || args.some((arg) => arg !== encoded && !isConstant(arg))) return undefined;
  const known = computedOnCodes.get(call);
  if (known) return known;
  const coded = asCoded(encoded, rows);
  if (!coded) return undefined;
  const values = column(coded.values);
  const onValues = args.map((arg) => (arg === encoded ? values : arg));
  const results = launchMap(
    new FlatProgram({ length: coded.values.length }, [apply(op, onValues, type)], resolve),
    type,
  );
  computedOnCodes.set(call, lookup(results, coded.index) as Lowered);
  return computedOnCodes.get(call);
}

/** `resolve`, and the rewrite that computes a function of a dictionary's strings once for each string. */
export function lower(expr: RowExpr, rows: number): Lowered {
  return expr.kind === "apply" ? (onCodes(expr, rows) ?? expr) : resolve(expr, rows);
}

/** An expression whose value in each row is that of `expr`, which has `rows` rows, in row `index`. */
export function atRows(expr: RowExpr, rows: number, index: RowExpr, done = new Map<RowExpr, RowExpr>()): RowExpr {
  let moved = done.get(expr);
  if (moved) return moved;
  const node = lower(expr, rows);
  const move = (arg: RowExpr): RowExpr => atRows(arg, rows, index, done);
  if (node.kind === "column") moved = lookup(node.data, index);
  else if (node.kind === "position")
    moved = apply({ name: "op_convert", shader: "core/basic", templates: ["uint"] }, [index], node.type);
  else if (node.kind === "lookup") moved = lookup(node.data, move(node.args[0]));
  else if (node.kind === "apply") moved = withOperands(node, node.args.map(move), node.faultBase);
  else moved = node;
  done.set(expr, moved);
  return moved;
}

// Rewrites of row expressions that need the data, and so wait until a kernel is about to run.

import { widthOf } from "../../arrow/layout.js";
import { storageOf, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { ready } from "../columns/ready.js";
import { mapValues } from "../map.js";
import { ctypeOf } from "./ctype.js";
import { type Applied, apply, column, lookup, parameter, position, type RowExpr, sourceOf, table } from "./row-expr.js";

export type Lowered = Exclude<RowExpr, { kind: "staged" | "decode" }>;

/** Whether a scalar of this expression's type travels in the kernel's argument. */
function fitsArgument({ type }: RowExpr): boolean {
  const ctype = ctypeOf(type);
  return (
    ctype === "bool" ||
    (widthOf(type) > 0 && ctype !== "Bytes" && ctype !== "Range" && storageOf(type).id !== "dictionary")
  );
}

function decode(encoded: Lowered): RowExpr {
  if (encoded.kind !== "column" && encoded.kind !== "lookup") throw new Error("Only stored data can be decoded.");
  const data = ready(encoded.data);
  if (data.dictionary) return lookup(data.dictionary, encoded);
  const [ends, values] = data.children;
  const row = encoded.kind === "lookup" ? encoded.args[0] : position;
  const endTable = table(ctypeOf(ends.type), () => at(ends.buffers[0], ends.offset * widthOf(ends.type)));
  const args = [endTable, parameter(ends.length), parameter(data.offset), row];
  return lookup(values, apply({ name: "op_find_run", shader: "core/basic", heavy: true }, args, types.uint64));
}

const computedOnCodes = new WeakMap<RowExpr, Lowered>();

/** A function of a dictionary's strings and of constants, computed once for each string and read through the codes. */
function onCodes(call: Applied, rows: number): Lowered | undefined {
  const { op, args, ctype, type } = call;
  const encoded = args.find(({ kind }) => kind === "decode");
  if (encoded?.kind !== "decode" || ctypeOf(encoded.type) !== "Bytes" || ctype || !fitsArgument(call)) return undefined;
  if (op.faults || op.writes || (op.nulls && op.nulls !== "make")) return undefined;
  if (args.some((arg) => arg !== encoded && !["scalar", "parameter", "table"].includes(arg.kind))) return undefined;
  const known = computedOnCodes.get(call);
  if (known) return known;
  const source = lower(encoded, rows);
  if (source.kind !== "lookup" || source.data.length * 2 > rows) return undefined;
  const values = column(source.data);
  const onValues = args.map((arg) => (arg === encoded ? values : arg));
  const results = mapValues(apply(op, onValues, type), { length: source.data.length });
  computedOnCodes.set(call, lookup(results, source.args[0]) as Lowered);
  return computedOnCodes.get(call);
}

/** The node as one that generated code can read. Staged work runs here. */
export function lower(expr: RowExpr, rows: number): Lowered {
  switch (expr.kind) {
    case "staged":
      return lower(sourceOf(expr.run(rows)), rows);
    case "decode":
      return lower(decode(lower(expr.args[0], rows)), rows);
    case "column": {
      // Joining the chunks of a dictionary may have widened its indices.
      const data = storageOf(expr.type).id === "dictionary" ? ready(expr.data) : undefined;
      return data && widthOf(data.type) !== widthOf(expr.type) ? (column(data) as Lowered) : expr;
    }
    case "scalar":
      return fitsArgument(expr) ? expr : (lookup(expr.data, parameter(0)) as Lowered);
    case "apply":
      return onCodes(expr, rows) ?? expr;
    default:
      return expr;
  }
}

/** An expression whose value in each row is that of `expr`, which has `rows` rows, in row `index`. */
export function atRows(expr: RowExpr, rows: number, index: RowExpr, done = new Map<RowExpr, RowExpr>()): RowExpr {
  let moved = done.get(expr);
  if (moved) return moved;
  const node = lower(expr, rows);
  const move = (arg: RowExpr): RowExpr => atRows(arg, rows, index, done);
  if (node.kind === "column") moved = lookup(ready(node.data), index);
  else if (node.kind === "position")
    moved = apply({ name: "op_convert", shader: "core/basic", templates: ["uint"] }, [index], node.type);
  else if (node.kind === "lookup") moved = lookup(node.data, move(node.args[0]));
  else if (node.kind === "apply") moved = { ...node, args: node.args.map(move) };
  else moved = node;
  done.set(expr, moved);
  return moved;
}

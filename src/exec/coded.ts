// A predicate on text that is gathered from few values, as a dictionary page's is, tests each of those values once.

import { types } from "../arrow/type.js";
import { columnsIn, type Term } from "../plan/term.js";
import { traitsOf, typeOf } from "../plan/traits.js";
import { nullUnless, valueOr } from "../primitives/rows/basic-ops.js";
import { ctypeOf } from "../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr } from "../primitives/rows/row-expr.js";
import { Batch, FEWEST_THINNED_ROWS } from "./batch.js";
import { Counting, Derived, Gathered, type Vector } from "./vector.js";

const LEAST_ROWS_PER_VALUE = 8;

/** The predicate as a lookup by each row's code. Undefined if it does not read just one such column, or can fail. */
export function predicateOnCodes(batch: Batch, term: Term): Vector | undefined {
  const [column, ...others] = columnsIn([term]);
  const text = column && batch.vector(column);
  if (others.length > 0 || !(text instanceof Gathered) || text.known || ctypeOf(text.type) !== "Bytes")
    return undefined;
  const [{ source, rows }, { arena }] = [text, batch];
  const isWorthIt = batch.length >= Math.max(FEWEST_THINNED_ROWS, source.length * LEAST_ROWS_PER_VALUE);
  if (!isWorthIt || !traitsOf(term).isSafe || typeOf(term).id !== "bool") return undefined;

  // The predicate may hold for null, so that is one more value, after the last.
  const nullCode = source.length;
  const recoded = (codes: Vector, change: (code: RowExpr) => RowExpr): Vector =>
    new Derived({ type: types.uint32, size: 2, build: ([code]) => change(code) }, [codes], codes.length, arena);
  const isValue = (code: RowExpr): RowExpr =>
    apply({ name: "op_not_equal", shader: "core/compare" }, [code, parameter(nullCode, types.uint32)], types.bool);
  const everyCode = new Counting(0, nullCode + 1, arena, types.uint32);
  const values = new Gathered(
    source,
    recoded(everyCode, (code) => nullUnless(code, isValue(code))),
    arena,
  );
  const results = Batch.of([[column, values]], values.length, arena).derive(term);
  return new Gathered(
    results,
    recoded(rows, (code) => valueOr(code, nullCode)),
    arena,
  );
}

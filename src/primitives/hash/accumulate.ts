// Grouped accumulate: folds of row expressions for each group, any number of them in one pass.
// Float sums are kept exactly, in fixed point, and rounded once, so the order of rows cannot change them.

import { types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { type Fold, reduceToHost } from "../reduce.js";
import { atRows } from "../rows/lower.js";
import { apply, parameter, position, type RowExpr, type RowOp, table, word } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { fillCells, type Layout } from "./cells.js";
import type { Grouping } from "./group.js";

const shader = "aggregates/terms";
const EXACT_TOTAL: RowOp = { name: "op_exact_total", shader: "aggregates/exact", heavy: true };
/** The exponent of a float's last bit, less its biased exponent. */
const LAST_BIT = -1075;
const HIGHEST_EXPONENT = 2046;
/** Cells that a float sum may always take for all its groups together. It may also take two for each row. */
const FREE_CELLS = 2 ** 20;

/** What `accumulate` needs of a grouping. */
export type GroupIds = Pick<Grouping, "count" | "ids" | "perfectHash">;

const isFloatSum = ({ op, value }: Fold): boolean => op === "add" && value.type.id === "float64";
const addendsOf = ({ value, also }: Fold): RowExpr[] => (also ? [value, also] : [value]);
const isExtreme = ({ op }: Fold): boolean => op === "min" || op === "max";

/** The exponents that a float sum must make room for: `bins` runs of `width`, from `lowest` on. Most data needs one. */
interface Window {
  readonly lowest: number;
  readonly width: number;
  readonly bins: number;
  readonly notFinite: boolean;
}

const cellsOf = ({ bins, notFinite }: Window): number => 2 * (bins + Number(notFinite));

function windowsOf(sums: readonly Fold[], groups: number, rows: Rows): Window[] {
  // A bin has 127 bits for a significand of 53, its shift, and the carries of all the rows.
  const width = Math.min(63, 74 - (32 - Math.clz32(rows.length)) - Number(sums.some(({ also }) => also)));
  const windowOf = (lowest: number, highest: number, notFinite: boolean): Window => ({
    lowest,
    width,
    bins: Math.floor((highest - lowest) / width) + 1,
    notFinite,
  });
  // A CPU caches only the bins in use, so for few groups, room for every exponent costs less than finding those.
  const whole = windowOf(1, HIGHEST_EXPONENT, true);
  const cells = cellsOf(whole) * sums.length * groups;
  const { form, workers } = currentDevice();
  if (form === "cpu" && cells * workers <= rows.length / 16 && cells <= FREE_CELLS / 2) return sums.map(() => whole);

  const probes = sums.flatMap(addendsOf).flatMap((value): Fold[] => {
    const of = (name: string): RowExpr => apply({ name, shader }, [value], types.uint64);
    return [
      { op: "min", value: of("op_lowest_exponent") },
      { op: "max", value: of("op_highest_exponent") },
      { op: "max", value: of("op_is_not_finite") },
    ];
  });
  const found = reduceToHost(probes, rows).map(Number);
  return sums.map((fold) => {
    const own = addendsOf(fold).map(() => found.splice(0, 3));
    const lowest = Math.min(...own.map(([exponent]) => exponent));
    const [highest, notFinite] = [1, 2].map((n) => Math.max(...own.map((totals) => totals[n])));
    return lowest > highest ? windowOf(1, 1, notFinite > 0) : windowOf(lowest, highest, notFinite > 0);
  });
}

function floatTerms(fold: Fold, { lowest, width, bins }: Window, cell: number): RowExpr[] {
  const numbers = [cell, lowest, width, Math.ceil(2 ** 20 / width), cell + 2 * bins];
  const op = { name: "op_float_term", shader };
  return addendsOf(fold).map((value) => apply(op, [value, ...numbers.map(word)], types.null, "PairTerm"));
}

/** Without an exponent, the cells are condensed ones. */
function exactTotal(cells: DataBuffer, stride: number, cell: number, exponent?: number): RowExpr {
  const scale = [parameter(exponent === undefined, types.bool), parameter(exponent ?? 0, types.int64)];
  const args = [table("ulong", () => cells), position, word(stride), word(cell), ...scale, parameter(1)];
  return apply(EXACT_TOTAL, args, types.float64);
}

/** Writes the totals of the layout's groups, three cells each, at their place among those of all groups. */
function condense(cells: DataBuffer, layout: Layout, cell: number, window: Window, totals: DataBuffer): void {
  const { bins, width, notFinite, lowest } = window;
  const args = { cells, stride: layout.stride, cell, bins, width, has_special: notFinite, exponent: lowest + LAST_BIT };
  const own = at(totals, layout.firstGroup * 24);
  new Shader("common/condense").run("condense", layout.groups, { ...args, totals: own }, bins * 4);
}

/** A float sum whose bins would take too much memory for all groups at once takes them some at a time. */
function sumInSlabs(fold: Fold, window: Window, { count, ids }: GroupIds, rows: Rows, room: number): RowExpr {
  const stride = cellsOf(window);
  const slab = Math.floor(room / stride);
  const totals = DataBuffer.allocate(count * 24);
  for (let firstGroup = 0; firstGroup < count; firstGroup += slab) {
    const groups = Math.min(slab, count - firstGroup);
    const layout = { stride, pairsEnd: stride, maximaEnd: stride, firstGroup, groups, isPart: true };
    scoped(() => condense(fillCells(ids, floatTerms(fold, window, 0), layout, rows), layout, 0, window, totals));
  }
  return exactTotal(totals, 3, 0);
}

/** For each fold, an expression over the groups. There is no grouped `multiply`, whose result depends on row order. */
export function accumulate(folds: readonly Fold[], grouping: GroupIds, rows: Rows): RowExpr[] {
  if (folds.some(({ op }) => op === "multiply")) throw new Error("Products cannot be accumulated by group.");
  const slots = folds.length > 0 ? grouping.perfectHash?.() : undefined;
  if (slots) return accumulate(folds, slots, rows).map((total) => atRows(total, slots.count, slots.ofGroup));
  const totals = new Map<Fold, RowExpr>();
  const parts: { fold: Fold; terms: RowExpr[]; total(cells: DataBuffer, layout: Layout): RowExpr }[] = [];
  const room = Math.max(FREE_CELLS, 2 * rows.length, 4 * grouping.count);
  let stride = 0;

  const sums = folds.filter(isFloatSum);
  windowsOf(sums, grouping.count, rows).forEach((window, n) => {
    const [fold, cell] = [sums[n], stride];
    if (cellsOf(window) * grouping.count > room) {
      totals.set(fold, sumInSlabs(fold, window, grouping, rows, room));
      return;
    }
    stride += cellsOf(window);
    const total = (cells: DataBuffer, layout: Layout): RowExpr => {
      if (cellsOf(window) === 2) return exactTotal(cells, layout.stride, cell, window.lowest + LAST_BIT);
      const condensed = DataBuffer.allocate(layout.groups * 24);
      condense(cells, layout, cell, window, condensed);
      return exactTotal(condensed, 3, 0);
    };
    parts.push({ fold, terms: floatTerms(fold, window, cell), total });
  });

  const pairsEnd = stride;
  const extremes = folds.filter(isExtreme);
  for (const fold of [...extremes, ...folds.filter((fold) => fold.op === "add" && !isFloatSum(fold))]) {
    const { op, value } = fold;
    const signed = value.type.id === "int64";
    const cell = word(stride++);
    const flip = parameter(op === "add" ? 0n : (signed ? 1n << 63n : 0n) ^ (op === "min" ? -1n : 0n));
    const term =
      op === "add"
        ? apply({ name: "op_add_term", shader }, [value, cell], types.null, "AddTerm")
        : apply({ name: "op_max_term", shader }, [value, cell, flip], types.null, "MaxTerm");
    const read = { name: "op_read_cell", shader, templates: [signed ? "long" : "ulong"] };
    const total = (cells: DataBuffer, layout: Layout): RowExpr =>
      apply(read, [table("ulong", () => cells), position, word(layout.stride), cell, flip], value.type);
    parts.push({ fold, terms: [term], total });
  }

  if (parts.length > 0) {
    const layout = { stride, pairsEnd, maximaEnd: pairsEnd + extremes.length, firstGroup: 0, groups: grouping.count };
    const terms = parts.flatMap((part) => part.terms);
    const cells = fillCells(grouping.ids, terms, layout, rows);
    for (const { fold, total } of parts) totals.set(fold, total(cells, layout));
  }
  return folds.map((fold) => totals.get(fold) as RowExpr);
}

/** A float64 total of `reduce` or `accumulate`, over a uint64 count. An exact total is divided before it is rounded. */
export function divideTotal(total: RowExpr, count: RowExpr): RowExpr {
  if (total.kind === "apply" && total.op === EXACT_TOTAL)
    return { ...total, args: [...total.args.slice(0, -1), count] };
  return apply({ name: "op_divide_total", shader: "aggregates/exact" }, [total, count], types.float64);
}

/** What the rounding of `divideTotal` leaves of an exact total. Undefined for a total that is not exact. */
export function remainderOf(total: RowExpr, count: RowExpr): RowExpr | undefined {
  if (total.kind !== "apply" || total.op !== EXACT_TOTAL) return undefined;
  const op = { name: "op_exact_remainder", shader: "aggregates/moments", heavy: true };
  return apply(op, [...total.args.slice(0, -1), count, divideTotal(total, count)], types.float64);
}

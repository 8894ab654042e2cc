// On a GPU, a column's filter does not wait to learn its length. The result has room for every row, and its count stays
// on the device, where the calls that follow read it. So a chain makes one wait, at its end.

import { arrayData, type ChunkedData, oneChunk, type ScalarData, scalarOf, sliceChunked } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { type DataType, types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { onDevice } from "../device/current.js";
import { Groups } from "../functions/aggregation.js";
import { costOf } from "../functions/call.js";
import type { Declaration } from "../functions/declaration.js";
import { matched } from "../functions/dispatch.js";
import type { GivenOptions } from "../functions/options.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { Selection } from "../primitives/compact.js";
import { mapValues } from "../primitives/map.js";
import { operation } from "../primitives/routing/operation.js";
import { route } from "../primitives/routing/router.js";
import { ctypeOf } from "../primitives/rows/ctype.js";
import { apply, isMaterialised, lookup, parameter, position, type RowExpr } from "../primitives/rows/row-expr.js";

/** A number of rows that only the device knows yet. Columns of the same filter share one. */
export class Count {
  #known?: number;

  /** `buffer` holds it as a uint64. */
  constructor(readonly buffer: DataBuffer) {}

  get isKnown(): boolean {
    return this.#known !== undefined;
  }

  read(): number {
    this.#known ??= Number(this.buffer.view().getBigUint64(0, true));
    return this.#known;
  }

  /** True for the rows that exist. */
  within(): RowExpr {
    const count = lookup(arrayData(types.uint64, 1, [this.buffer]), parameter(0));
    return apply({ name: "op_is_below", shader: "core/basic" }, [position, count], types.bool);
  }
}

/** Data of which only the first `count` rows exist. The rest is uninitialised. */
export interface Padded {
  readonly data: ChunkedData;
  readonly count?: Count;
}

/** The rows that exist. If they are few they are copied, so that the room for the others can be freed. */
export function counted(data: ChunkedData, count: Count): ChunkedData {
  const rows = sliceChunked(data, 0, count.read());
  const [whole] = data.chunks;
  const device = whole.buffers[0].residence;
  const size = rows.length * widthOf(data.type);
  if (!device || size === 0 || rows.length > data.length / 4) return rows;
  return onDevice(device, () => {
    const values = DataBuffer.allocate(size);
    values.copyFrom(0, whole.buffers[0], 0, size);
    return oneChunk(arrayData(data.type, rows.length, [values], whole.validity));
  });
}

/** Types for which any bytes are a harmless value. */
function isFlat(type: DataType): boolean {
  const { kind } = layoutOf(type);
  return kind === "bits" || (kind === "fixed" && ctypeOf(type) !== "Bytes");
}

/** Spare room must stay a small part of the device's memory. */
const MOST_OF_DEVICE = 1 / 64;

/** Undefined where the call needs its arguments' lengths, or gains nothing by not waiting. */
export function callUncounted(
  declaration: Declaration,
  args: readonly (Padded | ScalarData)[],
  options: GivenOptions,
): Padded | ScalarData | undefined {
  const { name } = declaration;
  const columns = args.filter((arg) => "data" in arg);
  const [{ count, data: first }] = columns;
  const { length } = first;
  if (columns.some((arg) => arg.count !== count || arg.data.length !== length)) return undefined;
  const inputs = columns.map(({ data }) => data);
  const cost = costOf(declaration);
  const { device } = route(cost, inputs);
  if (device.form !== "gpu" || length * widthOf(first.type) > device.capacity * MOST_OF_DEVICE) return undefined;

  const exprs = matched(
    declaration,
    args.map((arg) => sourceOf("data" in arg ? arg.data : arg)),
  );
  const predicates = count ? [count.within()] : [];
  let work: (() => Padded | ScalarData) | undefined;
  if (name === "filter") {
    if (columns.length < 2 || !isFlat(first.type) || options.nullSelectionBehavior !== "drop") return undefined;
    work = () => {
      const selection = Selection.of({ length, predicates: [...predicates, exprs[1]] });
      return { data: oneChunk(selection.applyWithRoom(ready(first))), count: new Count(selection.total) };
    };
  } else if (declaration.kind === "row") {
    const expr = declaration.build(exprs, options);
    if (expr.kind !== "apply" || !isFlat(expr.type) || isMaterialised(expr)) return undefined;
    work = () => ({ data: oneChunk(mapValues(expr, { length, limit: count?.buffer })), count });
  } else if (declaration.kind === "aggregate") {
    const aggregation = declaration.plan(exprs, options);
    if (aggregation.needsKeptRows) return undefined;
    work = () => scalarOf(new Groups({ length, predicates, limit: count?.buffer }).aggregate([aggregation])[0]);
  }
  return work && operation(cost, inputs, work);
}

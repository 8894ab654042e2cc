// Refuses a join whose result is to be kept but cannot fit, before any of it is made.

import { checkRows } from "../../arrow/data.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { HOST_CAPACITY } from "../../device/host-limit.js";
import { BroadheadError } from "../../errors.js";
import { sizeOf } from "../../primitives/hash/long-keys.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { Reader, type Vector } from "../vector.js";

/** Fewer rows than this are left to fail, if they must, where their memory is allocated. */
const FEWEST_CHECKED_ROWS = 2 ** 24;

/** The least that any of its rows takes, so that no result is refused which could have fitted. */
function fewestBytesOf(vector: Vector): number {
  const { kind } = layoutOf(vector.type);
  if (kind !== "bytes" || vector.length === 0) return kind === "views" ? 16 : widthOf(vector.type);
  const [shortest] = reduceToHost([{ op: "min", value: sizeOf(new Reader().read(vector)) }], { length: vector.length });
  return widthOf(vector.type) + Number(shortest);
}

/** `vectors` are the result's columns, on the two sides. It must be called within an operation. */
export function checkJoinSize(rows: number, vectors: readonly Vector[]): void {
  checkRows(rows, "The join's result");
  if (rows < FEWEST_CHECKED_ROWS) return;
  const bytes = rows * vectors.reduce((sum, vector) => sum + fewestBytesOf(vector), 0);
  if (bytes <= HOST_CAPACITY) return;
  const gigabytes = (size: number): string => `${(size / 1e9).toFixed(1)} GB`;
  throw new BroadheadError(
    "memory",
    `The join's result has ${rows} rows, which need at least ${gigabytes(bytes)}, but there are only ` +
      `${gigabytes(HOST_CAPACITY)}. Check the keys for repeats, or select fewer rows or columns first.`,
  );
}

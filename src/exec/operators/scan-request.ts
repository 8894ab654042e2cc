// The size of the batches that a scan asks its source for.

import type { ScanRequest } from "../../io/source.js";
import type { ScanNode } from "../../plan/node.js";
import type { Context } from "../context.js";
import { FIRST_BATCH_ROWS, fewestRowsFor } from "./table.js";

/** A source that can choose gives batches of so many times the fewest rows that suit the device. */
const BATCH_FACTOR = { cpu: 8, gpu: 32 };
/** On a GPU that has its memory to itself, a batch may take so many times an operator's budget. */
const GPU_BATCH_BUDGETS = 3;
/** Preparing a batch's kernels takes one thread some milliseconds, however few cores then share its rows. */
const FEWEST_BATCH_ROWS = 2 ** 23;
/** On the CPU, wide rows come in shorter batches, whose memory is reused. Fresh pages would cost more than batches do. */
const BATCH_BYTES_PER_ROW = 16;
/** About the memory that a row of one column takes while it is decoded and worked on. */
const BYTES_PER_VALUE = 32;

/** As much of the request as is known before any join's build side is. */
export function requestFor({ source, positions, hints }: ScanNode, context: Context, readsAll: boolean): ScanRequest {
  const { device } = context.routeFor([], source.rows ?? 0);
  const budget = context.batchBudget * (device.unified ? 1 : GPU_BATCH_BUDGETS);
  const fitting = Math.ceil(budget / (BYTES_PER_VALUE * Math.max(positions.length, 1)));
  const wanted = readsAll
    ? Math.max(fewestRowsFor(device) * BATCH_FACTOR[device.form], FEWEST_BATCH_ROWS)
    : FIRST_BATCH_ROWS;
  const batchRows = Math.min(wanted, fitting);
  const batchBytes = device.form === "cpu" && readsAll ? batchRows * BATCH_BYTES_PER_ROW : undefined;
  return { columns: positions, hints, batchRows, batchBytes };
}

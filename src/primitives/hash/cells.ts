// The pass of a grouped accumulate, in its two forms: each row's terms go into its group's 64-bit cells.

import { at } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { GROUP_SIZE } from "../../device/device.js";
import { type Arguments, Shader } from "../../device/shader.js";
import { cachedParts, gridFor } from "../grid.js";
import { mapValues } from "../map.js";
import { raiseFaults } from "../rows/faults.js";
import { column, type RowExpr } from "../rows/row-expr.js";
import { RowProgram, type Rows } from "../rows/row-program.js";

/** 32 KB, which is all the threadgroup memory that Metal has. */
const PRIVATE_CELLS = 4096;
/** The most that each CPU thread's copy of a whole table may take. Past this it would not stay in any cache. */
const MOST_COPY_CELLS = 2 ** 20;
/** What each CPU thread copies of a larger table. */
const HOT_CELLS = 2 ** 14;
/** A table of this size needs no prefetching. */
const CACHED_CELLS = 2 ** 16;
/** Keeps copies on cache lines of their own. */
const GAP_CELLS = 16;

export interface Layout {
  /** Cells for each group: up to `pairsEnd` in pairs, up to `maximaEnd` raised, and the rest added to. */
  readonly stride: number;
  readonly pairsEnd: number;
  readonly maximaEnd: number;
  readonly firstGroup: number;
  readonly groups: number;
  /** Whether there are rows of other groups, to leave out. */
  readonly isPart?: boolean;
}

function onGpu(outputs: RowExpr[], rows: Rows, layout: Layout, args: Arguments): DataBuffer {
  const { stride, pairsEnd, maximaEnd, firstGroup, groups } = layout;
  const program = new RowProgram(rows, outputs);
  const { workers, atomic64 } = currentDevice();
  const hot = Math.min(groups, Math.floor(PRIVATE_CELLS / stride));
  // Neighbouring lanes use different copies, so that a few groups do not make them queue.
  const copies = hot === 0 ? 1 : Math.min(Math.floor(PRIVATE_CELLS / (hot * stride)), 32);
  const tiles = Math.min(program.tiles, 4);
  const shader = new Shader("gpu/accumulate", { constants: { TILES: tiles, PRIVATE_CELLS } }, program);
  const cells = DataBuffer.filled(groups * stride * 8, 0);
  const grid = Math.min(Math.ceil(rows.length / (tiles * GROUP_SIZE)), Math.ceil((workers * 3) / 4));
  for (let pass = 0; pass < (maximaEnd > pairsEnd && !atomic64 ? 2 : 1); pass++) {
    for (const [first, count] of cachedParts(groups, stride * 8, rows.length)) {
      const part = { cells: at(cells, first * stride * 8), first_group: firstGroup + first, groups: count };
      shader.run("accumulate", grid, { ...args, ...part, hot: first === 0 ? Math.min(hot, count) : 0, copies, pass });
    }
  }
  raiseFaults(program);
  return cells;
}

function onCpu([ids, ...terms]: RowExpr[], rows: Rows, layout: Layout, args: Arguments): DataBuffer {
  const { stride, groups, isPart } = layout;
  const { workers } = currentDevice();
  const { length } = rows;
  const tasks = gridFor(length, 0);
  const copies = tasks > 1 ? workers : 1;
  const size = groups * stride;
  // Copies cost memory and a merge, so they must be small beside the rows.
  const split = isPart || size > MOST_COPY_CELLS || size * (copies - 1) > Math.max(length, 2 ** 16);
  const hot = split ? Math.min(groups, Math.floor(HOT_CELLS / stride)) : groups;
  // When the groups are split, every task reads every row's group.
  const read = split && ids.kind !== "column" ? column(mapValues(ids, rows)) : ids;
  const program = new RowProgram(rows, [read, ...terms]);
  const shader = new Shader(
    "cpu/accumulate",
    { constants: { SPLIT: split, ROW_BY_ROW: !split && program.isScalar && size <= CACHED_CELLS } },
    program,
  );
  const places = { copy_start: size + GAP_CELLS, copy_cells: hot * stride + GAP_CELLS };
  const cells = DataBuffer.filled((places.copy_start + (copies - 1) * places.copy_cells) * 8, 0);
  const all = { ...args, ...places, cells, hot, copies };
  shader.run("accumulate", split ? copies : tasks, all);
  if (copies > 1) shader.run("merge_copies", hot, all, copies * stride);
  raiseFaults(program);
  return cells;
}

/** The cells of the layout's groups. The terms are those of shaders/rows/aggregates/terms.metal. */
export function fillCells(ids: RowExpr, terms: readonly RowExpr[], layout: Layout, rows: Rows): DataBuffer {
  const { stride, pairsEnd, maximaEnd, firstGroup, groups } = layout;
  if (groups === 0) return DataBuffer.allocate(0);
  const args = { stride, pairs_end: pairsEnd, maxima_end: maximaEnd, first_group: firstGroup, groups };
  const fill = currentDevice().form === "gpu" ? onGpu : onCpu;
  return fill([ids, ...terms], rows, layout, { ...args, rows: rows.length });
}

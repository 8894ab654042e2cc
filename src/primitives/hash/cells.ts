// The pass of a grouped accumulate, in its two forms: each row's terms go into its group's 64-bit cells.

import { at } from "../../device/arguments.js";
import { ROWS_PER_TASK } from "../../device/block-pass.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { GROUP_SIZE } from "../../device/device.js";
import type { ModuleOptions } from "../../device/module.js";
import { type Arguments, Shader } from "../../device/shader.js";
import { cachedParts, gridFor } from "../grid.js";
import { mapValues } from "../map.js";
import { raiseFaults } from "../rows/faults.js";
import type { FlatProgram } from "../rows/flat-program.js";
import { column, type RowExpr } from "../rows/row-expr.js";
import { RowProgram, type Rows } from "../rows/row-program.js";
import { fusedShader, inFusableParts } from "../tiers/choose.js";
import { Stepwise } from "../tiers/stepwise.js";

/** 32 KB, which is all the threadgroup memory that Metal has. */
const PRIVATE_CELLS = 4096;
/** The most that each CPU thread's copy of a whole table may take. Past this it would not stay in any cache. */
const MOST_COPY_CELLS = 2 ** 20;
/** What each CPU thread copies of a larger table. */
const HOT_CELLS = 2 ** 14;
/** A table of this size needs no prefetching. */
const CACHED_CELLS = 2 ** 16;
/** A table of this size is so small that each CPU thread keeps several copies, if there are rows enough to repay a merge. */
const TINY_CELLS = 512;
const TINY_COPIES = 4;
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

/** A program for each part of the terms. Its first output is the group. */
function* programsOf(ids: RowExpr, terms: readonly RowExpr[], rows: Rows): Generator<RowProgram> {
  for (const part of inFusableParts(terms)) {
    const program = new RowProgram(rows, [ids, ...part]);
    yield program;
    raiseFaults(program);
  }
}

/** The outputs that each generic kernel takes: the group and one term. */
const eachTerm = ({ outputs: [ids, ...terms] }: FlatProgram): number[][] => terms.map((term) => [ids, term]);

function onGpu(ids: RowExpr, terms: readonly RowExpr[], rows: Rows, layout: Layout, args: Arguments): DataBuffer {
  const { stride, pairsEnd, maximaEnd, firstGroup, groups } = layout;
  const { workers, atomic64 } = currentDevice();
  const hot = Math.min(groups, Math.floor(PRIVATE_CELLS / stride));
  // Neighbouring lanes use different copies, so that a few groups do not make them queue.
  const copies = hot === 0 ? 1 : Math.min(Math.floor(PRIVATE_CELLS / (hot * stride)), 32);
  const cells = DataBuffer.filled(groups * stride * 8, 0);
  const tilesOf = (program: FlatProgram): number => Math.min(program.tiles, 4);
  const optionsOf = (program: FlatProgram): ModuleOptions => ({
    constants: { TILES: tilesOf(program), PRIVATE_CELLS },
  });
  const gridOf = (program: FlatProgram, length: number): number =>
    Math.min(Math.ceil(length / (tilesOf(program) * GROUP_SIZE)), Math.ceil((workers * 3) / 4));
  const partsOf = (pass: number): Arguments[] =>
    cachedParts(groups, stride * 8, rows.length).map(([first, count]) => {
      const part = { cells: at(cells, first * stride * 8), first_group: firstGroup + first, groups: count };
      return { ...args, ...part, hot: first === 0 ? Math.min(hot, count) : 0, copies, pass };
    });

  for (const program of programsOf(ids, terms, rows)) {
    const fused = fusedShader("gpu/accumulate", optionsOf(program), program);
    // Without 64-bit atomics, a maximum's high word is settled over all rows before its low word.
    const raises = maximaEnd > pairsEnd && program.steps.some(({ ctype }) => ctype === "MaxTerm");
    for (let pass = 0; pass < (raises && !atomic64 ? 2 : 1); pass++) {
      if (fused) {
        for (const part of partsOf(pass)) fused.run("accumulate", gridOf(program, rows.length), part);
        continue;
      }
      const steps = new Stepwise(program);
      for (const one of eachTerm(program).map((outputs) => steps.programOf(outputs))) {
        const shader = new Shader("gpu/accumulate", optionsOf(one), one);
        for (const part of partsOf(pass)) steps.pass.add(shader, "accumulate", part, (length) => gridOf(one, length));
      }
      steps.pass.run();
    }
  }
  return cells;
}

/** Adds the program's terms with generic kernels. */
function addOnCpu(program: FlatProgram, split: boolean, tasks: number, args: Arguments): void {
  const steps = new Stepwise(program, { sharesBlocks: split });
  for (const one of eachTerm(program).map((outputs) => steps.programOf(outputs))) {
    const shader = new Shader("cpu/accumulate", { constants: { SPLIT: split, ROW_BY_ROW: false } }, one);
    steps.pass.add(shader, "accumulate", args, (length) => Math.sign(length) * (split ? tasks : 1));
  }
  steps.pass.run();
}

function onCpu(ids: RowExpr, terms: readonly RowExpr[], rows: Rows, layout: Layout, args: Arguments): DataBuffer {
  const { stride, groups, isPart = false } = layout;
  const { workers } = currentDevice();
  const { length } = rows;
  const threads = gridFor(length, 0) > 1 ? workers : 1;
  const size = groups * stride;
  // Copies cost memory and a merge, so they must be small beside the rows.
  const split = isPart || size > MOST_COPY_CELLS || size * (threads - 1) > Math.max(length, 2 ** 16);
  const lanes = !split && size <= TINY_CELLS && length > ROWS_PER_TASK ? TINY_COPIES : 1;
  const copies = threads * lanes;
  const tasks = split ? threads : gridFor(length, 0);
  const hot = split ? Math.min(groups, Math.floor(HOT_CELLS / stride)) : groups;
  // When the groups are split, every task reads every row's group.
  const read = split && ids.kind !== "column" ? column(mapValues(ids, rows)) : ids;
  const places = { copy_start: size + GAP_CELLS, copy_cells: hot * stride + GAP_CELLS };
  const cells = DataBuffer.filled((places.copy_start + (copies - 1) * places.copy_cells) * 8, 0);
  const all = { ...args, ...places, cells, hot, copies, lanes };
  for (const program of programsOf(read, terms, rows)) {
    const constants = { SPLIT: split, ROW_BY_ROW: !split && program.isScalar && size <= CACHED_CELLS };
    const fused = fusedShader("cpu/accumulate", { constants }, program);
    if (fused) fused.run("accumulate", tasks, all);
    else addOnCpu(program, split, tasks, all);
  }
  if (copies > 1) {
    const ends = { stride, pairs_end: layout.pairsEnd, maxima_end: layout.maximaEnd };
    new Shader("cpu/merge_copies").run("merge_copies", hot, { ...places, ...ends, cells, copies }, copies * stride);
  }
  return cells;
}

/** The cells of the layout's groups. The terms are those of shaders/rows/aggregates/terms.metal. */
export function fillCells(ids: RowExpr, terms: readonly RowExpr[], layout: Layout, rows: Rows): DataBuffer {
  const { stride, pairsEnd, maximaEnd, firstGroup, groups } = layout;
  if (groups === 0) return DataBuffer.allocate(0);
  const args = { stride, pairs_end: pairsEnd, maxima_end: maximaEnd, first_group: firstGroup, groups };
  const fill = currentDevice().form === "gpu" ? onGpu : onCpu;
  return fill(ids, terms, rows, layout, { ...args, rows: rows.length });
}

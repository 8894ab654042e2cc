// The as-of join. The right side is read first and must fit in memory. The left side's batches then stream past it.

import { AsofTable } from "../../functions/sets/asof-table.js";
import type { AsofNode } from "../../plan/node.js";
import { column, decoded } from "../../primitives/rows/row-expr.js";
import { Arena } from "../arena.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, flatMapped, TURN } from "../flow.js";
import { Picker } from "../picker.js";
import { Stored } from "../vector.js";
import { wholeInput } from "./whole.js";

export function* asof(node: AsofNode, context: Context, demand: Demand): Flow {
  const [leftKeys, rightKeys] = (["left", "right"] as const).map((side) =>
    [node.on, ...node.by].map((key) => key[side]),
  );
  using lasting = new Arena();
  const build = yield* wholeInput(node, context, lasting, node.inputs[1]);
  const table = context.step(node, build, build.vectorsOf(rightKeys), () => {
    const [key, ...keys] = build.vectorsOf(rightKeys).map((vector) => column(vector.data()));
    const byTypes = node.by.map(({ type }) => type);
    const made = new AsofTable(decoded(key), { keys, length: build.length }, byTypes);
    lasting.keep(made.held);
    return made;
  });

  yield* flatMapped(context.flowOf(node.inputs[0], demand), function* (given) {
    yield TURN;
    using arena = new Arena().hold(lasting);
    const batch = context.kept(node, given.within(arena));
    const rows = context.step(node, batch, batch.vectorsOf(leftKeys), () => {
      const [key, ...keys] = batch.vectorsOf(leftKeys).map((vector) => column(vector.data()));
      return Stored.of(table.rowsOf(decoded(key), { keys, length: batch.length }, node), arena);
    });
    const picker = new Picker(rows, arena, true);
    yield batch.with(Array.from(build.vectors, ([each, vector]) => [each, picker.pick(vector)]));
  });
}

// The operators that add columns.

import { BroadheadError } from "../../errors.js";
import type { ComputeNode, NumberNode } from "../../plan/node.js";
import { traitsOf } from "../../plan/traits.js";
import { readBy } from "../../plan/walk.js";
import { evaluate } from "../../primitives/evaluate.js";
import { Arena } from "../arena.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, mapped } from "../flow.js";
import { Counting, Reader, Stored } from "../vector.js";
import { wholeInput } from "./whole.js";

export function project(node: ComputeNode, context: Context, demand: Demand): Flow {
  const isSafe = node.computed.every(({ term }) => traitsOf(term).isSafe);
  return mapped(context.flowOf(node.inputs[0], demand), (given) => {
    const batch = isSafe ? given : context.kept(node, given);
    return batch.with(node.computed.map(({ column, term }) => [column, batch.derive(term)]));
  });
}

export function* window(node: ComputeNode, context: Context): Flow {
  using arena = new Arena();
  const batch = yield* wholeInput(node, context, arena);
  const vectors = context.step(node, batch, batch.vectorsOf(readBy(node)), () => {
    const binder = batch.binder(new Reader());
    return node.computed.map(
      ({ column, term }) => [column, Stored.of(evaluate(binder.bind(term), batch.length), arena)] as const,
    );
  });
  yield batch.with(vectors);
}

export function number(node: NumberNode, context: Context, demand: Demand): Flow {
  const { name, type } = node.column.field;
  let next = node.first ?? 0;
  return mapped(context.flowOf(node.inputs[0], demand), (given) => {
    const batch = node.first === undefined ? given : context.kept(node, given);
    next += batch.length;
    if (type.id === "uint32" && next > 2 ** 32)
      throw new BroadheadError("capacity", `withRowIndex: ${JSON.stringify(name)} would pass the largest uint32.`);
    return batch.with([[node.column, new Counting(next - batch.length, batch.length, batch.arena, type)]]);
  });
}

// Random rows. Without replacement, each row gets a random word from its number and the seed, and the rows with the lowest
// words are the sample. So the sample does not depend on the batches, and one of a known size needs room only for itself.

import { checkRows } from "../../arrow/data.js";
import { field, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import type { SampleNode } from "../../plan/node.js";
import { planColumn } from "../../plan/term.js";
import { gather } from "../../primitives/gather.js";
import { mapValues } from "../../primitives/map.js";
import { apply, column, parameter, position } from "../../primitives/rows/row-expr.js";
import { sortRows } from "../../primitives/sort/sort.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Flow, mapped } from "../flow.js";
import { Counting, type Formula, Stored } from "../vector.js";
import { byNumbers, sortedFlow } from "./sort.js";
import { wholeInput } from "./whole.js";

const shader = "keys/reshape";
const [NUMBER, WORD] = ["row", "random word"].map((name) => planColumn(field(name, types.uint64)));

function tooFew(wanted: number, rows: number): BroadheadError {
  const remedy = rows > 0 ? " Ask for fewer, or set withReplacement." : "";
  return new BroadheadError("invalid", `sample cannot draw ${wanted} rows from ${rows}.${remedy}`);
}

function withoutReplacement(node: SampleNode, context: Context, input: Flow, count: number): Flow {
  const random: Formula = {
    type: types.uint64,
    size: 4,
    build: ([row]) => apply({ name: "op_random_word", shader }, [row, parameter(node.seed)], types.uint64),
  };
  function* withWords(): Flow {
    let seen = 0;
    yield* mapped(input, (given) => {
      const batch = context.kept(node, given);
      const numbers = new Counting(seen, batch.length, batch.arena);
      seen += batch.length;
      return batch.with([
        [NUMBER, numbers],
        [WORD, batch.apply(random, [numbers])],
      ]);
    });
    if (seen < count) throw tooFew(count, seen);
  }
  const columns = [...node.columns, NUMBER];
  const drawn = sortedFlow(context, node, withWords(), [...columns, WORD], byNumbers([WORD]), count);
  return node.shuffle ? drawn : sortedFlow(context, node, drawn, columns, byNumbers([NUMBER]));
}

function withReplacement(node: SampleNode, context: Context, batch: Batch, count: number): Batch {
  if (count > 0 && batch.length === 0) throw tooFew(count, 0);
  checkRows(count, "The sample");
  const rows = context.step(node, Batch.of([], count, batch.arena), [], () => {
    const args = [position, parameter(node.seed), parameter(Math.max(batch.length, 1))];
    const drawn = mapValues(apply({ name: "op_random_row", shader }, args, types.uint32), { length: count });
    if (node.shuffle) return Stored.of(drawn, batch.arena);
    return Stored.of(gather(drawn, column(sortRows([{ value: column(drawn) }], count).rows), count), batch.arena);
  });
  return batch.picked(rows);
}

function* only(batch: Batch): Flow {
  yield batch;
}

export function* sample(node: SampleNode, context: Context): Flow {
  const { size } = node;
  if ("rows" in size && !node.withReplacement)
    return yield* withoutReplacement(node, context, context.flowOf(node.inputs[0], ALL), size.rows);
  using arena = new Arena();
  const batch = yield* wholeInput(node, context, arena);
  const count = "rows" in size ? size.rows : Math.floor(batch.length * size.fraction);
  if (node.withReplacement) yield withReplacement(node, context, batch, count);
  else yield* withoutReplacement(node, context, only(batch), count);
}

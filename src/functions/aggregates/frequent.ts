// Aggregates that give distinct values.

import { arrayData, isScalar, oneChunk } from "../../arrow/data.js";
import { listOf, structOf, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { sourceOf } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import { apply, column, lookup, parameter } from "../../primitives/rows/row-expr.js";
import { sortByGroup, sortRows } from "../../primitives/sort/sort.js";
import { aggregateFunctions, type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import { countedValues } from "../sets/distinct.js";
import { alike } from "../type-class.js";
import { countOptions, distinctPairs, groupsOfPairs } from "./counts.js";
import { aggregateOptions, sumOf } from "./nulls.js";

const [, distinct] = aggregateFunctions({
  name: "distinct",
  doc: "A list of the distinct values. They come in order of first appearance.",
  args: ["array"],
  signatures: [["any"]],
  options: countOptions,
  plan: ([value], { mode }) => ({
    type: listOf(value.type),
    folds: [],
    finish(_, groups) {
      const pairs = distinctPairs(value, mode, groups);
      if (pairs.count >= 2 ** 31) {
        throw new BroadheadError("capacity", `distinct: a list column cannot hold ${pairs.count} values.`);
      }
      const { ids, count, rows } = groupsOfPairs(pairs, groups);
      const sorted = sortByGroup(ids, count, rows);
      const firsts = lookup(pairs.firstRows, column(sorted.rows));
      const items = evaluate(atRows(value, groups.rows.length, firsts), pairs.count);
      return column(arrayData(listOf(items.type), count, sorted.offsets.buffers, undefined, [items]));
    },
  }),
});

const mode = vectorFunction({
  name: "mode",
  costsLike: "value_counts",
  doc: "The most common values and their counts, as structs. Of equally common ones, the smallest comes first.",
  args: ["array"],
  signatures: alike(1, "numeric", "bool", "decimal", "temporal", "string", "binary", "fixed_size_binary"),
  options: optionsClass("ModeOptions", {
    n: option.integer("How many to give.", 1),
    skipNulls: {
      ...aggregateOptions.fields.skipNulls,
      doc: "Whether to ignore nulls. If not, any null leaves no row.",
    },
    minCount: option.count("With fewer valid values than this, there is no row.", 0),
  }),
  run([given], { n, skipNulls, minCount }) {
    if (n <= 0) throw new BroadheadError("invalid", `mode: n must be strictly positive, not ${n}.`);
    const data = isScalar(given) ? oneChunk(given.scalar) : columnArgument("mode", given);
    let [values, counts] = countedValues(data, { length: data.length, predicates: [isValid(sourceOf(data))] });
    const [valid, most] = reduceToHost([sumOf(column(counts)), { op: "max", value: column(counts) }], counts);
    const enough = valid >= minCount && (skipNulls || Number(valid) === data.length);
    if (n === 1) {
      const isMost = apply(
        { name: "op_same_key", shader: "keys/keys" },
        [column(counts), parameter(most, types.int64)],
        types.bool,
      );
      const tied = Selection.of({ length: counts.length, predicates: [isMost] });
      [values, counts] = [tied.apply(values), tied.apply(counts)];
    }
    const { rows } = sortRows([{ value: column(counts), descending: true }, { value: column(values) }], counts.length);
    const length = enough ? Math.min(n, counts.length) : 0;
    const children = [values, counts].map((part) => gather(part, column(rows), length));
    return oneChunk(arrayData(structOf({ mode: data.type, count: types.int64 }), length, [], undefined, children));
  },
});

export const frequent: Declaration[] = [distinct, mode];

// Every verb checks all its arguments at once, and a stored plan carries every verb.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { writtenPlan } from "#src/frame/compute.js";
import { QUERY } from "#src/frame/frame.js";
import { Query } from "#src/frame/query.js";
import { loadPlan, savePlan } from "#src/plan/serialize.js";
import "../support/unoptimised.js";

const t = bh.table({
  k: ["a", "b", "a"],
  n: [1, 2, 2],
  at: bh.array([0, 1, 2], "timestamp[s]"),
  items: [[1], [], [2, 3]],
  point: [{ x: 1 }, { x: 2 }, null],
});

/** Arguments that each verb takes, with its options last. */
const CALLS = {
  drop: ["k", {}],
  rename: [{ k: "key" }, {}],
  dropNulls: ["k", {}],
  fillNull: [0, {}],
  unique: ["k", { keep: "last" }],
  valueCounts: ["k", {}],
  sort: ["k", {}],
  tail: [1, {}],
  sample: [2, { seed: 1 }],
  withRowIndex: ["row", {}],
  explode: ["items", {}],
  unnest: ["point", {}],
  unpivot: ["n", {}],
  pivot: ["k", ["a"], { index: "n", values: "n", aggregateFunction: "sum" }],
  join: [t, "n", {}],
  joinAsof: [t, "n", { tolerance: 1 }],
  joinWhere: [t, col("n").lt(col("n_right")), {}],
  groupByDynamic: ["n", { every: 1, period: 2 }],
};

test("no verb ignores an option or an argument", () => {
  for (const [verb, given] of Object.entries(CALLS)) {
    const [fixed, options] = [given.slice(0, -1), given.at(-1)];
    t[verb](...fixed, ...(Object.keys(options).length > 0 ? [options] : []));
    assert.throws(() => t[verb](...fixed, { ...options, absent: true }), /absent/, verb);
    assert.throws(() => t[verb](...fixed, [true], [true], options), bh.BroadheadError, verb);
  }
});

test("a stored plan gives the same rows", async () => {
  for (const [verb, given] of Object.entries(CALLS)) {
    const made = verb === "groupByDynamic" ? t[verb](...given).agg(bh.countAll()) : t[verb](...given);
    const { root } = await loadPlan(savePlan(writtenPlan(made[QUERY])));
    assert.deepEqual(new bh.Table(new Query(root, [])).toArray(), made.toArray(), verb);
  }
});

test("a mistake in a verb names its cause and its remedy", async () => {
  const stream = await bh.stream([t]);
  for (const [mistake, message] of [
    [() => t.head(1, "k"), /an argument too many: 'k'/],
    [() => t.rename({ kk: "a" }), /no column "kk".*"k"/],
    [() => t.rename({ k: "n" }), /two columns named "n"/],
    [() => t.select("n").fillNull("forward"), /write \{ strategy: 'forward' \}/],
    [() => t.unique("k", { kepp: "last" }), /no option "kepp".*"keep"/],
    [() => t.sample(4).numRows, /cannot draw 4 rows from 3.*withReplacement/],
    [() => t.explode("k"), /columns of lists, but "k" is string/],
    [() => t.unpivot(["n", "items"]), /no type in common/],
    [() => bh.concat([t, t.drop("k")]), /no column "k".*"diagonal"/],
    [() => t.select(bh.selectors.startsWith()), /one or more strings/],
    [() => t.pivot("k", { values: "n", index: [] }).numRows, /several rows have k = a\. .*aggregateFunction/],
    [() => t.pivot("k", { values: "n", aggregateFunction: "avg" }), /"mean"/],
    [() => t.pivot("k", { values: "n", aggregateFunction: col("n").sum() }), /must use bh\.element\(\)/],
    [() => t.pivot("k", ["a", "a"], { values: "n" }), /two columns named "a"/],
    [() => t.pivot("k", {}), /needs index, values or both/],
    [() => stream.pivot("k", { values: "n" }), /onColumns, or collect\(\)/],
    [() => t.joinAsof(t, { by: "k" }), /needs its key/],
    [() => t.joinAsof(t, "at", { byLeft: "k" }), /either by, or both byLeft and byRight/],
    [() => t.joinAsof(t, { leftOn: "at", rightOn: "k" }), /cannot compare the keys "at".*"k"/],
    [() => t.joinAsof(t, "at", { tolerance: 60 }), /Give it a unit/],
    [() => t.joinAsof(t, "at", { tolerance: "1mo" }), /no fixed length/],
    [() => t.joinAsof(t, "n", { tolerance: -1 }), /0 or more/],
    [() => t.joinAsof(t, "k", { strategy: "nearest" }), /which key of type string is nearest/],
    [() => t.joinAsof(t, "items"), /numbers, times or strings/],
    [() => t.joinWhere(t), /needs a condition/],
    [() => t.joinWhere(t, true), /takes conditions/],
    [() => t.groupByDynamic("at", {}), /needs the option every/],
    [() => t.groupByDynamic("at", { every: "1 day" }), /as in "90d"/],
    [() => t.groupByDynamic("at", { every: "0d" }), /more than 0/],
    [() => t.groupByDynamic("at", { every: "1ms" }), /finer than timestamp\[s\]/],
    [() => t.groupByDynamic("at", { every: "1d", startBy: "sunday" }), /only if every is in weeks/],
    [() => t.groupByDynamic("n", { every: "1d" }), /use the unit i/],
    [() => t.groupByDynamic("k", { every: "1d" }), /"k" is string/],
  ]) {
    assert.throws(mistake, message);
  }
});

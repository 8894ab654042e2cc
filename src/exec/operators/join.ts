// The hash join. The build side is read first. If it fits in memory, the other side's batches then stream past it.
// Otherwise both sides are spread over partitions on disk, and are joined a partition at a time.

import type { JoinNode } from "../../plan/node.js";
import { Arena } from "../arena.js";
import type { Context } from "../context.js";
import { ALL, type Demand, drained, type Flow, flatMapped, soleBatch } from "../flow.js";
import { Pieces } from "../pieces.js";
import { PARTITIONS, type PartitionKey, Partitions } from "../spill/partitions.js";
import { Prober } from "./prober.js";
import { byNumbers, sortedFlow } from "./sort.js";

function* probed(prober: Prober, probe: Flow): Flow {
  yield* flatMapped(probe, (batch) => prober.probe(batch));
  yield* prober.rest();
}

function* byPartitions(context: Context, node: JoinNode, build: Partitions, probe: Partitions): Flow {
  for (let n = 0; n < PARTITIONS; n++) {
    if (build.needsSplit(n, context.budget)) {
      using builds = build.split(n);
      using probes = probe.split(n);
      yield* byPartitions(context, node, builds, probes);
      continue;
    }
    using arena = new Arena();
    using pieces = new Pieces(context, node, build.columns, false);
    yield* drained(build.flowOf(n), (batch) => pieces.add(batch));
    yield* probed(new Prober(context, node, pieces.take(arena), probe.columns), probe.flowOf(n));
  }
}

export function* join(node: JoinNode, context: Context, demand: Demand): Flow {
  const [probeSide, buildSide] = node.build === "right" ? (["left", "right"] as const) : (["right", "left"] as const);
  const [probe, build] = node.build === "right" ? node.inputs : node.inputs.toReversed();
  const keysOf = (side: "left" | "right"): PartitionKey[] => node.keys.map((key) => [key[side], key.type]);
  const spill = (pieces: Pieces, partitions: Partitions): void => {
    using own = new Arena();
    partitions.add(pieces.take(own));
  };
  using arena = new Arena();
  using pieces = new Pieces(context, node, build.columns);
  let builds: Partitions | undefined;
  try {
    const sole = yield* soleBatch(context.flowOf(build, ALL), arena, (batch) => {
      pieces.add(batch);
      if (pieces.bytes <= context.budget || node.keys.length === 0) return;
      builds ??= new Partitions(build.columns, keysOf(buildSide));
      spill(pieces, builds);
    });
    if (!builds) {
      const prober = new Prober(
        context,
        node,
        sole ? context.kept(node, sole) : pieces.take(arena),
        probe.columns,
        demand.keeps,
      );
      prober.publishKeys();
      return yield* probed(prober, context.flowOf(probe, { reads: demand.reads }));
    }

    spill(pieces, builds);
    using probes = new Partitions(probe.columns, keysOf(probeSide));
    using waiting = new Pieces(context, node, probe.columns);
    yield* drained(context.flowOf(probe, ALL), (batch) => {
      waiting.add(batch);
      if (waiting.bytes > context.budget / 2) spill(waiting, probes);
    });
    spill(waiting, probes);
    const rows = byPartitions(context, node, builds, probes);
    // A row of the build side alone has no number on the probe side, and so sorts last.
    const numbers =
      node.how !== "semi" && node.how !== "anti"
        ? [probes.number, builds.number]
        : [(node.build === "left" ? builds : probes).number];
    yield* node.ordered ? sortedFlow(context, node, rows, [...node.columns, ...numbers], byNumbers(numbers)) : rows;
  } finally {
    builds?.[Symbol.dispose]();
    for (const { filter } of node.keys) if (filter !== undefined) context.keySets.delete(filter);
  }
}

// The state of one run of a plan.

import { type ChunkedData, sliceArray } from "../arrow/data.js";
import { types } from "../arrow/type.js";
import { toValues } from "../arrow/values.js";
import { HOST_CAPACITY } from "../device/host-limit.js";
import { costOf } from "../functions/call.js";
import { declarationOf } from "../functions/index.js";
import { once } from "../once.js";
import type { Plan, PlanNode } from "../plan/node.js";
import { type PlanColumn, partsOf } from "../plan/term.js";
import { nodesOf, termsOf } from "../plan/walk.js";
import type { KeySet } from "../primitives/hash/key-set.js";
import { operation } from "../primitives/routing/operation.js";
import { type Cost, type Route, route } from "../primitives/routing/router.js";
import { renumbered } from "../primitives/rows/faults.js";
import type { Batch } from "./batch.js";
import { bytesOf } from "./detach.js";
import type { Demand, Flow } from "./flow.js";
import { Prefetcher } from "./prefetcher.js";
import { type Step, traced } from "./trace.js";
import type { Vector } from "./vector.js";

/** An operator holds at most this share of memory before it spills. Working on those rows takes several times as much. */
const BUDGET_SHARE = 1 / 12;

/** The verb that a node stands for. Routing and `explain()` go by it. */
export function verbOf(node: PlanNode): string {
  switch (node.kind) {
    case "aggregate":
      return node.keys.length > 0 ? "groupBy" : "agg";
    case "sort":
      return node.limit === undefined ? "sort" : "top-k";
    case "groupHead":
      return node.order.length > 0 ? "topK" : "head";
    case "distinct":
      return "unique";
    case "asof":
      return "joinAsof";
    case "pivot":
    case "filter":
    case "join":
    case "take":
    case "explode":
    case "sample":
      return node.kind;
    default:
      return "select";
  }
}

function costsOf(plan: Plan): Cost[] {
  const nodes = nodesOf(plan).filter(({ inputs }) => inputs.length > 0);
  const calls = [...partsOf(nodes.flatMap(termsOf))].flatMap((part) =>
    part.kind === "call" ? costOf(declarationOf(part.name)) : part.kind === "over" ? { name: "over" } : [],
  );
  return [
    ...new Map([...nodes.map((node) => ({ name: verbOf(node) })), ...calls].map((cost) => [cost.name, cost])).values(),
  ];
}

function tableBytesOf(plan: Plan): number {
  return bytesOf([...new Set(nodesOf(plan).flatMap((node) => (node.kind === "table" ? node.data : [])))]);
}

export interface RunSettings {
  /** The bytes that an operator may hold before it spills. By default it is a share of the memory. */
  readonly budget?: number;
  /** Its first element counts the rows that the sources have given. Another thread may read it. */
  readonly progress?: Float64Array;
}

/** The keys of a join's build side. */
interface BuildKeys {
  readonly set: KeySet;
  /** The columns of the probe side in which a key filter has left no other keys. */
  readonly filtered: Set<PlanColumn>;
}

export class Context {
  /** By the id of the key filters that use them. */
  readonly keySets = new Map<number, BuildKeys>();
  /** Functions that give a node's rows in place of its operator, as for a shared subplan that has been computed. */
  readonly standIns = new Map<PlanNode, () => Flow>();
  readonly prefetcher: Prefetcher = new Prefetcher();
  /** What lasts until the run ends. */
  readonly resources: Disposable[] = [this.prefetcher];
  /** Sources that are being closed. The run is over only when these have settled. */
  readonly closing: Promise<unknown>[] = [];
  readonly #steps = new Map<PlanNode, Step[]>();
  readonly #calls: () => Cost[];
  readonly #tableBytes: () => number;
  /** The memory of the smallest device that gets the sources' batches. */
  #batchCapacity = HOST_CAPACITY;
  /** The memory that operators' rows must stay within. */
  #capacity = HOST_CAPACITY;

  constructor(
    readonly plan: Plan,
    private readonly start: (node: PlanNode, context: Context, demand: Demand) => Flow,
    private readonly settings: RunSettings = {},
  ) {
    this.#calls = once(() => costsOf(plan));
    this.#tableBytes = once(() => tableBytesOf(plan));
  }

  /** The bytes that an operator may hold before it spills. */
  get budget(): number {
    return this.settings.budget ?? this.#capacity * BUDGET_SHARE;
  }

  /** The same share of the memory of the device that the sources' batches go to. */
  get batchBudget(): number {
    return this.settings.budget ?? this.#batchCapacity * BUDGET_SHARE;
  }

  /** The operations that launched kernels, in the order in which they first ran. */
  get trace(): Step[] {
    return [...this.#steps.values()].flat();
  }

  flowOf(node: PlanNode, demand: Demand): Flow {
    return this.standIns.get(node)?.() ?? this.start(node, this, demand);
  }

  noteRows(rows: number): void {
    if (this.settings.progress) this.settings.progress[0] += rows;
  }

  /** Where the work on a source's columns will run. From then on, batches are no larger than suits that device. */
  routeFor(columns: readonly ChunkedData[], length: number): Route {
    const chosen = route(this.#costOf(this.plan.root), [...columns, rowsOnly(length)]);
    const { capacity, unified } = chosen.device;
    this.#batchCapacity = Math.min(this.#batchCapacity, capacity);
    // What outgrows a GPU moves to the host and is worked on by the CPU, which costs far less than the disk would.
    if (unified || chosen.reason === "pinned") this.#capacity = Math.min(this.#capacity, capacity);
    return chosen;
  }

  #costOf(node: PlanNode): Cost {
    return { name: verbOf(node), calls: this.#calls, query: this.plan, tableBytes: this.#tableBytes };
  }

  /**
   * Runs kernels for a node, on the batch's pending predicates and the vectors in `reads`. Each step goes to a GPU as soon
   * as any part of the query would, so that the query's data does not move back and forth. What must outlast the step has
   * to be kept in an arena. `work` may fail midway and be run again on another device, so it must not count or append.
   */
  step<T>(node: PlanNode, batch: Batch, reads: readonly Vector[], work: () => T): T {
    const sources = new Map<Vector, ChunkedData | undefined>();
    for (const vector of [...batch.pending, ...reads]) vector.addSources(sources);
    const inputs = [rowsOnly(batch.length), ...[...sources.values()].filter((data) => data !== undefined)];
    const cost = this.#costOf(node);
    let result: T | undefined;
    // The result is not the operation's, which would keep every buffer that it reaches from being freed.
    const run = (): void => {
      result = work();
    };
    try {
      const [, steps] = traced(() => operation(cost, inputs, run));
      this.#record(node, steps);
      return result as T;
    } catch (error) {
      const numberOf = (row: number): number => Number(toValues(sliceArray(batch.origin.data(), row, 1))[0]);
      throw renumbered(error, batch.length, (row) => operation(cost, inputs, () => numberOf(row)));
    }
  }

  /** The batch without pending predicates. */
  kept(node: PlanNode, batch: Batch): Batch {
    return this.thinned(node, batch, 1);
  }

  thinned(node: PlanNode, batch: Batch, share: number): Batch {
    return batch.pending.length === 0 ? batch : this.step(node, batch, [], () => batch.thinned(share));
  }

  /** Later batches add only the kernels that earlier ones did not launch. */
  #record(node: PlanNode, steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kernels.length === 0) continue;
      const own = this.#steps.get(node) ?? [];
      const same = own.find(({ device }) => device === step.device);
      if (same) same.kernels.push(...step.kernels.filter((kernel) => !same.kernels.includes(kernel)));
      else this.#steps.set(node, [...own, step]);
    }
  }
}

/** Stands for a number of rows where an operation is routed. */
const rowsOnly = (length: number): ChunkedData => ({ type: types.null, length, chunks: [] });

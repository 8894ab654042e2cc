// The ways to get a query's rows. Each optimises its plan and hands that to the executor.

import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { ChunkedData, TableData } from "../arrow/data.js";
import { counters } from "../device/counters.js";
import { type Rows, runInTurns, runNow } from "../exec/run.js";
import { noteQueryTime, reasonForWorker, runOnWorker } from "../exec/worker/client.js";
import { option, optionsClass, readOptions } from "../functions/options.js";
import { queryProgressShower } from "../io/progress.js";
import type { Source } from "../io/source.js";
import { optimize } from "../optimizer/index.js";
import type { Plan, PlanNode } from "../plan/node.js";
import { printPlan } from "../plan/print.js";
import type { PlanColumn } from "../plan/term.js";
import { untouchedIn } from "../plan/untouched.js";
import { nodesIn, nodesOf } from "../plan/walk.js";
import { hold, letGo } from "./holding.js";
import { blamed } from "./mistakes/blame.js";
import { optionsObject } from "./ordering.js";
import { type Query, scanOf } from "./query.js";

export interface QueryProgress {
  /** The rows that the query has taken from its tables and files so far. */
  readonly rows: number;
  /** The rows that they have in all, if that is known. A query may need fewer. */
  readonly total?: number;
}

export interface CollectOptions {
  /** Stops the query. It can be run again afterwards. */
  readonly signal?: AbortSignal;
  /** Is called now and then while the query runs. Without it, a query that takes over a second shows its progress. */
  readonly onProgress?: (progress: QueryProgress) => void;
}

const collectOptions = optionsClass("CollectOptions", {
  signal: option.optional(
    option.other("It stops the query.", "an AbortSignal", (given) =>
      "throwIfAborted" in Object(given) ? given : undefined,
    ),
  ),
  onProgress: option.optional(
    option.other("It hears of the progress.", "a function", (given) =>
      typeof given === "function" ? given : undefined,
    ),
  ),
});

/** Checks the options, and throws if their signal has been aborted already. */
export function checkCollecting(options: CollectOptions): void {
  // An AbortController serves as the options, since it has a signal.
  if (!(options instanceof AbortController)) readOptions("collect", collectOptions, optionsObject("collect", options));
  options.signal?.throwIfAborted();
}

/** How often a query on the worker thread reports its progress. */
const PROGRESS_MS = 100;

/** An earlier stage of a stream's very long chain of verbs, as a source of the next. */
function stageOf(query: Query): PlanNode {
  const source: Source = {
    name: "an earlier stage",
    fields: query.fields,
    readsOnce: true,
    sharesBuffers: true,
    async *read({ columns }) {
      // Without this, each stage would start within the call of the one after it.
      await setImmediate();
      yield* batchesOf(query, columns);
    },
  };
  return scanOf(source, query.node.columns);
}

export const writtenPlan = (query: Query): PlanNode => query.current(stageOf);

const optimized = (root: PlanNode, outputs: readonly PlanColumn[]): Plan => optimize({ root, outputs, shared: [] });

export function describePlan(query: Query): string {
  const root = writtenPlan(query);
  return printPlan(
    optimized(root, root.columns),
    query.fields.map(({ name }) => name),
  );
}

/** The plan of the columns that need any work, and the function that makes the whole result of its rows. */
function prepared(root: PlanNode): [Plan | undefined, (rows?: Rows) => Rows] {
  const untouched = untouchedIn(root);
  const outputs = root.columns.filter((column) => !untouched.data.has(column));
  const whole = (rows?: Rows): Rows => {
    let next = 0;
    const columns = root.columns.map((column) => untouched.data.get(column) ?? (rows?.columns[next++] as ChunkedData));
    return { columns, length: rows?.length ?? (untouched.length as number), trace: rows?.trace ?? [] };
  };
  return [outputs.length === 0 && untouched.length !== undefined ? undefined : optimized(root, outputs), whole];
}

/** Keeps a plan's tables while it runs in turns. A query that it was built on may be computed meanwhile, and let go of them. */
function holding(root: PlanNode): Disposable {
  const data = [...nodesIn([root])].flatMap((node) => (node.kind === "table" ? node.data : []));
  data.forEach(hold);
  return { [Symbol.dispose]: () => data.forEach(letGo) };
}

const settling =
  (query: Query) =>
  (rows: Rows): void =>
    query.settle(rows.columns, rows.length, rows.trace);

/** Shows a query's progress until it is disposed of. */
function progressOnScreen(): Disposable & { readonly show: (progress: QueryProgress) => void } {
  const show = queryProgressShower();
  return { show, [Symbol.dispose]: () => show() };
}

function blaming(root: PlanNode, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw blamed(error, root);
  }
}

/** The data of a table's query, computed now if need be. */
export function computeNow(query: Query): TableData {
  for (const stage of query.data ? [] : [...query.stages(), query]) {
    const root = writtenPlan(stage);
    const [plan, whole] = prepared(root);
    if (plan) {
      using screen = progressOnScreen();
      const [progress, total] = [new Float64Array(1), totalRowsOf(plan)];
      const onPause = (): void => screen.show({ rows: progress[0], total });
      blaming(root, () => runNow(plan, (rows) => settling(stage)(whole(rows)), { progress }, onPause));
    } else settling(stage)(whole());
  }
  return query.data as TableData;
}

function totalRowsOf(plan: Plan): number | undefined {
  const sizes = nodesOf(plan).map((node) =>
    node.kind === "table" ? node.length : node.kind === "scan" ? node.source.rows : 0,
  );
  return sizes.reduce((sum, rows) => (sum === undefined || rows === undefined ? undefined : sum + rows), 0);
}

/** A file shows the progress of its own reading. The sources that can be read only once are the user's. */
const readsFiles = (plan: Plan): boolean =>
  nodesOf(plan).some((node) => node.kind === "scan" && !node.source.readsOnce);

/** Gives all the query's rows to `use`, which must retain them, and serves other events meanwhile. */
export async function computeInTurns(query: Query, use: (rows: Rows) => void, options: CollectOptions): Promise<void> {
  const root = writtenPlan(query);
  await planInTurns(root, use, options).catch((error) => {
    throw blamed(error, root);
  });
}

async function planInTurns(
  root: PlanNode,
  use: (rows: Rows) => void,
  { signal, onProgress }: CollectOptions,
): Promise<void> {
  const [plan, whole] = prepared(root);
  if (!plan) return use(whole());
  using _ = holding(root);
  using screen = progressOnScreen();
  const report = onProgress ?? (readsFiles(plan) ? undefined : screen.show);
  const progress = report && new Float64Array(new SharedArrayBuffer(8));
  const total = totalRowsOf(plan);
  const onTurn = progress && ((): void => report?.({ rows: progress[0], total }));
  const reason = reasonForWorker(plan);
  if (reason === undefined) {
    const [start, { compiles }] = [performance.now(), counters];
    for await (const rows of runInTurns(plan, false, { signal, onTurn }, { progress })) use(whole(rows));
    if (counters.compiles === compiles) noteQueryTime(plan, performance.now() - start);
    return;
  }
  const timer = onTurn && setInterval(onTurn, PROGRESS_MS);
  await runOnWorker({ plan, reason, progress, use: (rows) => use(whole(rows)) }, signal).finally(() =>
    clearInterval(timer),
  );
}

/** Computes a table's query in turns with other events. Meanwhile it may be read, or its handle disposed of. */
export async function collect(query: Query, options: CollectOptions): Promise<void> {
  const stages = query.data ? [] : [...query.stages(), query].map((stage) => stage.retain());
  try {
    for (const stage of stages) {
      await setImmediate(undefined, { signal: options.signal }).catch(() => options.signal?.throwIfAborted());
      if (!stage.data) await computeInTurns(stage, settling(stage), options);
    }
  } finally {
    for (const stage of stages) stage.release();
  }
}

/** The batches that have rows, of all columns or of those at some places. Each is valid until the next is asked for. */
export async function* batchesOf(query: Query, places?: readonly number[]): AsyncGenerator<TableData, void, undefined> {
  const root = writtenPlan(query);
  const outputs = places?.map((place) => root.columns[place]) ?? root.columns;
  const plan = optimized(root, outputs);
  using _ = holding(root);
  try {
    for await (const rows of runInTurns(plan, true)) yield dataOf(rows, outputs, query);
  } catch (error) {
    throw blamed(error, root);
  }
}

export function dataOf({ columns, length }: Rows, outputs: readonly PlanColumn[], { metadata }: Query): TableData {
  const fields = outputs.map(({ field }, i) =>
    field.type === columns[i].type ? field : { ...field, type: columns[i].type },
  );
  return { fields, columns, length, metadata };
}

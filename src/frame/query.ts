// What a Table or a Stream holds: its plan, the queries that the plan was built on, and once computed its data.

import type { ChunkedData, TableData } from "../arrow/data.js";
import type { Field, Metadata } from "../arrow/type.js";
import type { Trace } from "../exec/trace.js";
import type { Source } from "../io/source.js";
import type { PlanNode, ScanNode } from "../plan/node.js";
import { type PlanColumn, planColumn } from "../plan/term.js";
import { hold, letGo } from "./holding.js";
import { checkNodes } from "./mistakes/doubts.js";

/** A loop can chain far more verbs than the stack is deep, so a plan is cut into stages of at most this many. */
const MOST_VERBS = 64;

export function scanOf(source: Source, columns: readonly PlanColumn[] = source.fields.map(planColumn)): ScanNode {
  return { kind: "scan", inputs: [], columns, source, positions: [...columns.keys()], hints: [] };
}

/** A table's query is computed at most once, and then lets go of its inputs. Handles and later queries retain it. */
export class Query {
  #node: PlanNode;
  /** Each with the node that it had when this was built on it. */
  #inputs: readonly (readonly [Query, PlanNode])[];
  #data?: TableData;
  #trace: Trace = [];
  #users = 0;
  /** The verbs on the longest way down to data, to a source or to the end of a stage. */
  readonly #verbs: number;

  /** `node` must be built on the inputs' nodes. */
  constructor(
    node: PlanNode,
    inputs: readonly Query[],
    readonly metadata?: Metadata,
    readonly isStream: boolean = inputs.some((input) => input.isStream),
  ) {
    checkNodes(
      node,
      inputs.map((input) => input.#node),
    );
    this.#node = node;
    this.#inputs = inputs.map((input) => [input.retain(), input.#node]);
    this.#verbs =
      1 + inputs.reduce((most, input) => Math.max(most, input.#data || input.endsStage ? 0 : input.#verbs), 0);
  }

  static scanning(source: Source): Query {
    return new Query(scanOf(source), [], source.metadata, true);
  }

  /** A table's query as a stream's. */
  static streaming(table: Query): Query {
    return new Query(table.node, [table], table.metadata, true);
  }

  static of(data: TableData, trace: Trace = []): Query {
    const columns = data.fields.map(planColumn);
    const query = new Query(
      { kind: "table", inputs: [], columns, data: data.columns, length: data.length },
      [],
      data.metadata,
    );
    query.#store(data);
    query.#trace = trace;
    return query;
  }

  /** The node to build further verbs on. Its columns are the query's. */
  get node(): PlanNode {
    return this.#node;
  }

  get fields(): readonly Field[] {
    return this.#data?.fields ?? this.#node.columns.map(({ field }) => field);
  }

  /** Undefined until it is computed. */
  get data(): TableData | undefined {
    return this.#data;
  }

  /** What ran to compute it and its inputs. */
  get trace(): Trace {
    return this.#trace;
  }

  get endsStage(): boolean {
    return this.#verbs >= MOST_VERBS;
  }

  /** The queries that end the earlier stages and are not computed yet, each after those that it needs. */
  stages(): Query[] {
    return this.#below().filter((query) => query.endsStage && !query.#data && query !== this);
  }

  /** Its plan, in which every query that has been computed since stands as its data. `stageOf` gives the node for an earlier stage. */
  current(stageOf: (query: Query) => PlanNode, done = new Map<Query, PlanNode>()): PlanNode {
    const rebuilt = new Map<PlanNode, PlanNode>();
    for (const [input, before] of this.#inputs) {
      const node = done.get(input) ?? (input.endsStage && !input.#data ? stageOf(input) : input.current(stageOf, done));
      done.set(input, node);
      rebuilt.set(before, node);
    }
    const rebuild = (node: PlanNode): PlanNode => {
      const known = rebuilt.get(node);
      if (known) return known;
      const inputs = node.inputs.map(rebuild);
      return inputs.every((input, i) => input === node.inputs[i]) ? node : { ...node, inputs };
    };
    return this.#inputs.length > 0 ? rebuild(this.#node) : this.#node;
  }

  retain(): this {
    this.#users++;
    return this;
  }

  release(): void {
    for (const stack: Query[] = [this]; stack.length > 0; ) {
      const query = stack.pop() as Query;
      if (--query.#users > 0) continue;
      query.#data?.columns.forEach(letGo);
      for (const [input] of query.#inputs) stack.push(input);
      [query.#data, query.#inputs] = [undefined, []];
      query.#node = { kind: "table", inputs: [], columns: [], data: [], length: 0 };
    }
  }

  /** Takes its result, unless it has one by now. */
  settle(columns: readonly ChunkedData[], length: number, steps: Trace): void {
    if (this.#data) return;
    // Concatenated chunks can have outgrown their indices or offsets.
    const fields = this.fields.map((field, i) =>
      field.type === columns[i].type ? field : { ...field, type: columns[i].type },
    );
    this.#store({ fields, metadata: this.metadata, columns, length });
    this.#trace = [...this.#below().flatMap((query) => (query.#trace.length > 0 ? [query.#trace] : [])), ...steps];
    this.#node = { kind: "table", inputs: [], columns: this.#node.columns, data: columns, length };
    const inputs = this.#inputs;
    this.#inputs = [];
    for (const [input] of inputs) input.release();
  }

  #store(data: TableData): void {
    data.columns.forEach(hold);
    this.#data = data;
  }

  /** All the queries that it is built on, each after its inputs, and then itself. */
  #below(): Query[] {
    const order = new Set<Query>();
    for (const stack: [Query, number][] = [[this, 0]]; stack.length > 0; ) {
      const top = stack[stack.length - 1];
      const [next] = top[0].#inputs[top[1]++] ?? [];
      if (!next) order.add((stack.pop() as [Query, number])[0]);
      else if (!order.has(next)) stack.push([next, 0]);
    }
    return [...order];
  }
}

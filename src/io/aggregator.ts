// Aggregates a stream. Each batch gives a row of states for each of its groups, and those rows are merged now and then.

import { aggregated, type Named } from "../frame/aggregate.js";
import { isAggregate } from "../frame/bind.js";
import { concat } from "../frame/concat.js";
import { checker, startPipeline } from "../frame/pipeline.js";
import { relationOf, type Table, wrapRelation } from "../frame/table.js";
import { callTerm, resolved, type Term } from "../frame/term.js";
import { detached } from "./detach.js";
import { type Partial, partialOf } from "./partials.js";

const FEWEST_ROWS_TO_MERGE = 1 << 16;
const MOST_PARTS = 64;

const named = (name: string): Term => ({ kind: "name", name });

/** Runs `work` on a table, and disposes of the table. */
export function consuming<T>(table: Table, work: (table: Table) => T): T {
  try {
    return work(table);
  } finally {
    table.dispose();
  }
}

export class Aggregator {
  /** Over a batch. Keys and states go by made-up names, which cannot clash. */
  readonly #keys: Named[];
  readonly #states: Named[] = [];
  /** Over rows of states. */
  readonly #merges: Named[] = [];
  readonly #finalKeys: Named[];
  readonly #results: Named[];
  #parts: Table[] = [];

  /** Checks everything against `empty`, a batch without rows. */
  constructor(empty: Table, keys: readonly Named[], values: readonly Named[]) {
    const relation = relationOf(empty);
    aggregated(relation, keys, values).retain().release();
    const pipeline = startPipeline(relation);
    const split = (term: Term): Term => {
      if (term.kind !== "call") return term;
      const { declaration, args, options } = term;
      if (!isAggregate(term)) return callTerm(declaration, args.map(split), options);
      const [bound] = resolved([term], relation.fields, pipeline.columns);
      return this.#add(partialOf(term, checker(pipeline).plan(bound as typeof term)));
    };
    this.#keys = keys.map(([, term], i) => [`key ${i}`, term]);
    this.#finalKeys = keys.map(([name], i) => [name, named(`key ${i}`)]);
    this.#results = values.map(([name, term]) => [name, split(term)]);
    this.add(empty);
  }

  add(batch: Table): void {
    this.#parts.push(this.#reduce(batch, this.#keys, this.#states));
    const [merged, ...waiting] = this.#parts.map(({ numRows }) => numRows);
    // Merging only when as many rows wait as have been merged keeps the work linear.
    const rows = waiting.reduce((a, b) => a + b, 0);
    const isDue = rows > Math.max(merged, FEWEST_ROWS_TO_MERGE) || (waiting.length >= MOST_PARTS && rows * 8 > merged);
    if (!isDue) return;
    const keys = this.#keys.map(([name]): Named => [name, named(name)]);
    const all = consuming(concat(this.#parts), (parts) => this.#reduce(parts, keys, this.#merges));
    this.dispose();
    this.#parts = [all];
  }

  finish(): Table {
    return consuming(concat(this.#parts), (parts) =>
      wrapRelation(aggregated(relationOf(parts), this.#finalKeys, this.#results)),
    );
  }

  dispose(): void {
    for (const part of this.#parts.splice(0)) part.dispose();
  }

  #add(partial: Partial): Term {
    const names = partial.states.map((_, i) => `state ${this.#states.length + i}`);
    const states = names.map(named);
    this.#states.push(...partial.states.map((term, i): Named => [names[i], term]));
    this.#merges.push(...partial.merge(states).map((term, i): Named => [names[i], term]));
    return partial.finish(states);
  }

  #reduce(table: Table, keys: readonly Named[], values: readonly Named[]): Table {
    const rows = wrapRelation(aggregated(relationOf(table), keys, values));
    return consuming(rows, (states) => detached(states, true));
  }
}

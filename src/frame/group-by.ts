import { isRecord } from "../arrow/infer.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import type { PlanNode } from "../plan/node.js";
import { aggregated } from "../plan/verbs/aggregate.js";
import { checkDistinct, type Named } from "../plan/verbs/resolve.js";
import { firstOfGroups, type Ordering, UNORDERED } from "../plan/verbs/rows.js";
import { type Frame, OF_QUERY, QUERY } from "./frame.js";
import { checkedCount, maintainsOrder, orderingOf, type SortArguments } from "./ordering.js";
import { namedTerms, type Outputs, withoutKeys } from "./outputs.js";
import { Query } from "./query.js";
import type { Table } from "./table.js";

/** The method that builds the plan of `agg`. */
export const AGGREGATED: unique symbol = Symbol("aggregated");

/** The last object names keys, but a boolean under `maintainOrder` is the option. */
function withoutOrderOption(given: readonly Outputs[]): [Outputs[], boolean] {
  const last = given.at(-1);
  if (!isRecord(last) || typeof last.maintainOrder !== "boolean") return [[...given], true];
  const { maintainOrder, ...keys } = last;
  return [[...given.slice(0, -1), keys], maintainsOrder("groupBy", maintainOrder)];
}

/** What the groups of a Table and of a Stream share. */
export class Groups<Self> {
  readonly #frame: Frame<Self>;
  readonly #keys: readonly Named[];
  readonly #ordered: boolean;

  constructor(frame: Frame<Self>, given: readonly Outputs[]) {
    const { node } = frame[QUERY];
    const [keys, ordered] = withoutOrderOption(given);
    [this.#frame, this.#keys, this.#ordered] = [frame, namedTerms("groupBy", node, keys), ordered];
    if (this.#keys.length === 0)
      throw new BroadheadError("invalid", "groupBy needs a key. To aggregate all rows, use agg.");
    // Checks the keys now.
    aggregated(node, this.#keys, []);
  }

  /**
   * The first rows of each group, 5 by default, group after group.
   * @example
   * bh.table({ k: ["a", "b", "a"] }).groupBy("k").head(1).column("k").toArray(); // ["a", "b"]
   */
  head(rows = 5, ...none: never[]): Self {
    checkNoMore("head", none);
    return this.#first("head", UNORDERED, rows);
  }

  /**
   * The k rows of each group with the largest keys, largest first. Nulls and NaNs come last, and ties keep their order.
   * It takes the options of `sort`, so `descending: false` gives the smallest.
   * @example
   * bh.table({ k: ["a", "a"], x: [1.5, 2.5] }).groupBy("k").topK(1, "x").toArray(); // [{ k: "a", x: 2.5 }]
   */
  topK(k: number, ...by: SortArguments): Self {
    return this.#first("topK", orderingOf("topK", by, true), k);
  }

  [AGGREGATED](outputs: readonly Outputs[]): [PlanNode, Query] {
    const query = this.#frame[QUERY];
    const values = namedTerms("agg", withoutKeys(query.node, this.#keys), outputs);
    checkDistinct(
      "agg",
      [...this.#keys, ...values].map(([name]) => name),
    );
    return [aggregated(query.node, this.#keys, values, this.#ordered), query];
  }

  #first(verb: string, ordering: Ordering, rows: number): Self {
    const query = this.#frame[QUERY];
    const keys = this.#keys.map(([, term]) => term);
    const node = firstOfGroups(verb, query.node, keys, ordering, checkedCount(verb, rows), this.#ordered);
    return this.#frame[OF_QUERY](new Query(node, [query], query.metadata));
  }
}

/** A table's rows in groups. Groups come in order of first appearance, and a null key is a group of its own. */
export class GroupBy extends Groups<Table> {
  readonly #table: Table;

  constructor(table: Table, keys: readonly Outputs[]) {
    super(table, keys);
    this.#table = table;
  }

  /**
   * A row for each group: its keys, then these aggregates, which are given as for `select`.
   * @example
   * bh.table({ town: ["Ayr", "Ayr"] }).groupBy("town").agg({ days: bh.countAll() }).toArray(); // [{ town: "Ayr", days: 2n }]
   */
  agg(...outputs: Outputs[]): Table {
    const [node, query] = this[AGGREGATED](outputs);
    return this.#table[OF_QUERY](new Query(node, [query]));
  }
}

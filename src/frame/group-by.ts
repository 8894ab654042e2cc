import { BroadheadError } from "../errors.js";
import { aggregated, type Named } from "./aggregate.js";
import { checkDistinct, namedTerms, type Outputs } from "./outputs.js";
import { checkedCount, type Ordering, orderingOf, type SortArguments } from "./sort.js";
import { relationOf, type Table, wrapRelation } from "./table.js";
import { firstOfGroups, UNORDERED } from "./window.js";

export let groupTable: (table: Table, keys: readonly Outputs[]) => GroupBy;

/** A table's rows in groups. Groups come in order of first appearance, and a null key is a group of its own. */
export class GroupBy {
  readonly #table: Table;
  readonly #keys: readonly Named[];

  static {
    groupTable = (table, keys) => new GroupBy(table, namedTerms("groupBy", keys));
  }

  private constructor(table: Table, keys: readonly Named[]) {
    if (keys.length === 0) throw new BroadheadError("invalid", "groupBy needs a key. To aggregate all rows, use agg.");
    // Checks the keys now.
    aggregated(relationOf(table), keys, []).retain().release();
    this.#table = table;
    this.#keys = keys;
  }

  /** A row for each group: its keys, then these aggregates. */
  agg(...outputs: Outputs[]): Table {
    const values = namedTerms("agg", outputs);
    checkDistinct(
      "agg",
      [...this.#keys, ...values].map(([name]) => name),
    );
    return wrapRelation(aggregated(relationOf(this.#table), this.#keys, values));
  }

  /** The first rows of each group, group after group. */
  head(rows = 5): Table {
    return this.#first("head", UNORDERED, rows);
  }

  /** The k rows of each group with the largest keys, largest first. Nulls and NaNs come last, and ties keep their order. */
  topK(k: number, ...by: SortArguments): Table {
    return this.#first("topK", orderingOf("topK", by, true), k);
  }

  #first(verb: string, ordering: Ordering, rows: number): Table {
    const keys = this.#keys.map(([, term]) => term);
    return wrapRelation(firstOfGroups(verb, relationOf(this.#table), keys, ordering, checkedCount(verb, rows)));
  }
}

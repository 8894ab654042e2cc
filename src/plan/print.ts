// Plans and terms as text.

import { inspect } from "node:util";
import { isScalar } from "../arrow/data.js";
import { formatValues } from "../arrow/format.js";
import { type DataType, typeName } from "../arrow/type.js";
import { declarationOf } from "../functions/index.js";
import type { AsofNode, Computed, JoinNode, OrderKey, Plan, PlanNode } from "./node.js";
import { type Call, type PlanColumn, partsOfOver, type Term } from "./term.js";

const DEEPEST_SHOWN = 12;
const LONGEST_TERM = 400;

const shownValue = (value: unknown): string =>
  typeof value === "string"
    ? JSON.stringify(value)
    : inspect(value, { maxArrayLength: 8, compact: true, breakLength: Number.POSITIVE_INFINITY });

/** The options that differ from their defaults. */
function shownOptions({ name, options }: Call): string[] {
  const fields = declarationOf(name).options?.fields ?? {};
  return Object.entries(options).flatMap(([key, value]) => {
    if (value === fields[key].default) return [];
    if (fields[key].kind === "type") return `${key}: ${typeName(value as DataType)}`;
    return `${key}: ${typeof value === "object" && value && "type" in value ? "<column>" : shownValue(value)}`;
  });
}

class Printer {
  readonly #names = new Map<PlanColumn, string>();
  readonly #uses = new Map<string, number>();

  /** Columns of the same name get numbers after the first, and so do columns that have none. */
  column(column: PlanColumn): string {
    if (!this.#names.has(column)) {
      const { name } = column.field;
      const use = (this.#uses.get(name) ?? 0) + 1;
      this.#uses.set(name, use);
      const shown = /^\w*$/.test(name) ? name : JSON.stringify(name);
      this.#names.set(column, use === 1 && name ? shown : `${shown}#${use}`);
    }
    return this.#names.get(column) as string;
  }

  term(term: Term, room = DEEPEST_SHOWN): string {
    if (term.kind === "column") return this.column(term);
    if (term.kind === "name" || term.kind === "macro") return term.name;
    if (term.kind === "literal") return shownValue(term.value);
    if (term.kind === "data") return isScalar(term.data) ? String(formatValues(term.data.scalar)[0]) : "<column>";
    if (room === 0) return "…";
    const all = (terms: readonly Term[]): string[] => terms.map((arg) => this.term(arg, room - 1));
    let text: string;
    if (term.kind === "call") text = `${term.name}(${[...all(term.args), ...shownOptions(term)].join(", ")})`;
    else {
      const { value, keys, order } = partsOfOver(term);
      text = `${all([value])} over (${all(keys).join(", ")}${order.length > 0 ? ` order by ${all(order).join(", ")}` : ""})`;
    }
    return text.length > LONGEST_TERM ? `${text.slice(0, LONGEST_TERM)}…` : text;
  }

  /** A line for the node, and below it the indented lines of its inputs. */
  lines(node: PlanNode, indent = ""): string[] {
    const below = node.inputs.flatMap((input) => this.lines(input, `${indent}  `));
    const waived = "ordered" in node && !node.ordered ? " (any order)" : "";
    return [`${indent}${this.#describe(node)}${waived}`, ...below];
  }

  columns(columns: readonly PlanColumn[]): string {
    return `[${columns.map((column) => this.column(column)).join(", ")}]`;
  }

  #computed(all: readonly Computed[]): string {
    return all.map(({ column, term }) => `${this.column(column)} = ${this.term(term)}`).join(", ");
  }

  #order(keys: readonly OrderKey[]): string {
    const shown = ({ column, descending, nullsFirst }: OrderKey): string =>
      `${this.column(column)}${descending ? " descending" : ""}${nullsFirst ? " nulls first" : ""}`;
    return keys.map(shown).join(", ");
  }

  #join({ how, keys, where, build, ranges }: JoinNode): string {
    const pairs = keys.map(
      ({ left, right, filter }) =>
        `${this.column(left)} = ${this.column(right)}${filter === undefined ? "" : ` (keys ${filter})`}`,
    );
    const on = pairs.length > 0 ? ` on ${pairs.join(", ")}` : "";
    const further = where.length > 0 ? ` where ${where.map((term) => this.term(term)).join(", ")}` : "";
    const bounds = ranges?.map(({ left, right, lower }) =>
      [left, right].map((term) => this.term(term)).join(lower === "left" ? " <= " : " >= "),
    );
    const searched = bounds ? `; searches by ${bounds.join(", ")}` : "";
    return `Join ${how === "inner" && !on ? "cross" : how}${on}${further}; build ${build}${searched}`;
  }

  #asof({ on, by, strategy, takesEqual, tolerance }: AsofNode): string {
    const [keys, ...equal] = [on, ...by].map(({ left, right }) => [left, right].map((key) => this.column(key)));
    const groups = equal.length > 0 ? ` by ${equal.map((pair) => pair.join(" = ")).join(", ")}` : "";
    const rules = `${takesEqual ? "" : "; not equal"}${tolerance === undefined ? "" : `; within ${tolerance}`}`;
    return `Join as of ${keys[0]}, ${strategy} in ${keys[1]}${groups}${rules}`;
  }

  #describe(node: PlanNode): string {
    switch (node.kind) {
      case "table":
        return `Table of ${node.length} rows ${this.columns(node.columns)}`;
      case "scan": {
        const hinted = new Set(node.hints.map(({ column }) => node.source.fields[column].name));
        return `Scan ${node.source.name} ${this.columns(node.columns)}${hinted.size > 0 ? `; skips by ${[...hinted].join(", ")}` : ""}`;
      }
      case "filter": {
        const keyed = node.keyFilters.map(({ id, column }) => `${this.column(column)} in keys ${id}`);
        return `Filter ${[...node.predicates.map((term) => this.term(term)), ...keyed].join(", ")}`;
      }
      case "project":
      case "window":
        return `${node.kind === "window" ? "Window" : "Project"} ${this.#computed(node.computed)}`;
      case "aggregate":
        return `Aggregate ${this.#computed(node.aggregates)}${node.keys.length > 0 ? ` by ${this.columns(node.keys)}` : ""}`;
      case "join":
        return this.#join(node);
      case "asof":
        return this.#asof(node);
      case "pivot": {
        const [values, on] = [node.values.map(({ source }) => source), node.on.map(({ column }) => column)];
        return `Pivot ${this.columns(values)} on ${this.columns(on)} by ${this.columns(node.index)}`;
      }
      case "sort":
        return `${node.limit === undefined ? "Sort" : `Top ${node.limit}`} by ${this.#order(node.keys)}${node.isForTies ? "; only if the sort above has ties" : ""}`;
      case "slice":
        return `Slice from ${node.start}${node.length === undefined ? "" : `, ${node.length} rows`}`;
      case "take":
        return `Take ${node.indices.length} rows`;
      case "distinct":
        return `Distinct ${this.columns(node.keys)}${node.keep ? `; keeps ${node.keep}` : ""}`;
      case "groupHead":
        return `First ${node.count} of each ${this.columns(node.keys)}${node.order.length > 0 ? ` by ${this.#order(node.order)}` : ""}`;
      case "concat":
        return `Concat ${this.columns(node.columns)}`;
      case "zip":
        return `Concat side by side${node.pads ? ", filled with nulls" : ""}`;
      case "explode":
        return `Explode ${node.lists.map(({ list, column }) => `${this.column(list)} into ${this.column(column)}`).join(", ")}`;
      case "sample": {
        const size = "rows" in node.size ? `${node.size.rows} rows` : `${node.size.fraction} of the rows`;
        return `Sample ${size}${node.withReplacement ? " with replacement" : ""}${node.shuffle ? ", shuffled" : ""}`;
      }
      case "number":
        return `Number rows${node.first === undefined ? "" : ` from ${node.first}`} as ${this.column(node.column)}`;
      case "reuse":
        return `Reuse shared ${node.shared + 1} ${this.columns(node.columns)}`;
    }
  }
}

/** Each node stands above its inputs. `names` are those of the result's columns. */
export function printPlan({ root, outputs, shared }: Plan, names: readonly string[]): string {
  const printer = new Printer();
  const subplans = shared.flatMap((node, i) => [`Shared ${i + 1}`, ...printer.lines(node, "  ")]);
  const lines = printer.lines(root, "  ");
  const results = outputs.map((column, i) =>
    printer.column(column) === names[i] ? names[i] : `${names[i]} = ${printer.column(column)}`,
  );
  return [`Result [${results.join(", ")}]`, ...lines, ...subplans].join("\n");
}

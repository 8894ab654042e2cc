// Tells which nodes and terms compute the same, even if they were written apart.

import type { PlanNode } from "../plan/node.js";
import type { PlanColumn, Term } from "../plan/term.js";
import { madeBy } from "../plan/walk.js";

/** Comparing longer lists of values costs more than finding them equal is likely to save. */
const LONGEST_COMPARED = 256;

export class Fingerprints {
  readonly #numbers = new Map<unknown, number>();
  readonly #nodes = new Map<PlanNode, number>();
  readonly #terms = new Map<object, string>();

  /** Equal for nodes that give the same rows, with their columns in the same places. */
  ofNode(node: PlanNode): number {
    let number = this.#nodes.get(node);
    if (number !== undefined) return number;
    const places = new Map<PlanColumn, number>();
    // The columns of a concatenation's inputs are told apart by the input's own numbering.
    const inputs = node.kind === "concat" ? [] : node.inputs;
    for (const [place, column] of [...inputs.flatMap(({ columns }) => columns), ...madeBy(node)].entries())
      places.set(column, place);
    const sources =
      node.kind === "concat"
        ? node.sources.map((own, i) => own.map((column) => node.inputs[i].columns.indexOf(column)))
        : [];
    const own = { ...node, inputs: node.inputs.map((input) => this.ofNode(input)), sources };
    number = this.#numberOf(this.#textOf(own, (column) => `${places.get(column)}`, new Map()));
    this.#nodes.set(node, number);
    return number;
  }

  /** Equal for terms that compute the same from the same columns. */
  ofTerm(term: Term): string {
    return this.#textOf(term, (column) => `${this.#numberOf(column)}`, this.#terms);
  }

  #numberOf(key: unknown): number {
    const number = this.#numbers.get(key) ?? this.#numbers.size;
    this.#numbers.set(key, number);
    return number;
  }

  #textOf(value: unknown, nameOf: (column: PlanColumn) => string, done: Map<object, string>): string {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value !== "object" || value === null)
      return `${typeof value} ${Object.is(value, -0) ? "-0" : String(value)}`;
    if (value instanceof Date) return `date ${value.getTime()}`;
    let text = done.get(value);
    if (text !== undefined) return text;
    const inner = (item: unknown): string => this.#textOf(item, nameOf, done);
    const isPlain = Array.isArray(value)
      ? value.length <= LONGEST_COMPARED || typeof value[0] === "object"
      : Object.getPrototypeOf(value) === Object.prototype &&
        !("chunks" in value || "scalar" in value || "read" in value);
    if (!isPlain) text = `@${this.#numberOf(value)}`;
    else if ("field" in value && (value as Term).kind === "column") text = `$${nameOf(value as PlanColumn)}`;
    else
      text = `#${this.#numberOf(
        Object.entries(value)
          .map(([name, item]) => `${inner(name)}:${inner(item)}`)
          .join() + (Array.isArray(value) ? "]" : "}"),
      )}`;
    done.set(value, text);
    return text;
  }
}

// A table's contents: data, or how to compute it from other relations.

import type { TableData } from "../arrow/data.js";
import type { Field, Metadata } from "../arrow/type.js";
import { narrowedColumn } from "../primitives/columns/narrow.js";
import { operation } from "../primitives/routing/operation.js";
import type { Cost } from "../primitives/routing/router.js";
import { hold, letGo } from "./holding.js";
import type { Pipeline } from "./pipeline.js";
import { type Trace, traced } from "./trace.js";

export interface Schema {
  readonly fields: readonly Field[];
  readonly metadata?: Metadata;
}

/** Its name is also for `explain()`. */
export interface Recipe extends Cost {
  readonly inputs: readonly Relation[];
  /** The columns of the inputs that it reads, by which it is routed. All, if absent. */
  readonly reads?: (inputs: readonly TableData[]) => TableData["columns"];
  /** Set when the recipe is a pipeline that later verbs can extend. */
  readonly pipeline?: Pipeline;
  /** A quicker recipe for just the first rows of the result, if there is one. */
  readonly first?: (rows: number) => Recipe;
  /** Unless it is `portable`, `collect()` runs it on the caller's thread. */
  readonly run: Run;
}

export type Run = (inputs: readonly TableData[]) => Pick<TableData, "columns" | "length">;

export interface Outcome {
  readonly result: ReturnType<Run>;
  readonly trace: Trace;
}

export function outcomeOf(
  recipe: Pick<Recipe, "name" | "calls" | "reads" | "run">,
  { fields }: Schema,
  inputs: readonly TableData[],
): Outcome {
  const [result, trace] = traced(() =>
    operation(recipe, recipe.reads?.(inputs) ?? inputs, () => {
      const { columns, length } = recipe.run(inputs);
      return { length, columns: columns.map((column, i) => narrowedColumn(column, fields[i].type)) };
    }),
  );
  return { result, trace };
}

/** It is computed at most once, and then lets go of its inputs. Tables and recipes that use it retain it. */
export class Relation {
  #data?: TableData;
  #recipe?: Recipe;
  #trace: Trace = [];
  #users = 0;

  private constructor(readonly schema: Schema) {}

  static of(data: TableData): Relation {
    const relation = new Relation({ fields: data.fields, metadata: data.metadata });
    relation.#store(data);
    return relation;
  }

  static lazy(schema: Schema, recipe: Recipe): Relation {
    const relation = new Relation(schema);
    for (const input of recipe.inputs) input.retain();
    relation.#recipe = recipe;
    return relation;
  }

  get fields(): readonly Field[] {
    return (this.#data ?? this.schema).fields;
  }

  /** Undefined once it is computed. */
  get recipe(): Recipe | undefined {
    return this.#recipe;
  }

  /** What ran to compute it and its inputs. */
  get trace(): Trace {
    return this.#trace;
  }

  /** The relations that must still be computed, each after its inputs, ending with this one. */
  pending(): Relation[] {
    // A loop that adds verbs can make a chain far longer than the stack is deep.
    const order = new Set<Relation>();
    for (const stack: Relation[] = [this]; stack.length > 0; ) {
      const top = stack[stack.length - 1];
      const next = top.#recipe?.inputs.find((input) => input.#recipe && !order.has(input));
      if (next) stack.push(next);
      else if (stack.pop() && top.#recipe) order.add(top);
    }
    return [...order];
  }

  data(): TableData {
    if (!this.#data) for (const relation of this.pending()) relation.compute();
    if (!this.#data) throw new Error("The relation was released.");
    return this.#data;
  }

  retain(): this {
    this.#users++;
    return this;
  }

  release(): void {
    for (const stack: Relation[] = [this]; stack.length > 0; ) {
      const relation = stack.pop() as Relation;
      if (--relation.#users > 0) continue;
      relation.#data?.columns.forEach(letGo);
      stack.push(...(relation.#recipe?.inputs ?? []));
      relation.#data = relation.#recipe = undefined;
    }
  }

  #store(data: TableData): void {
    data.columns.forEach(hold);
    this.#data = data;
  }

  /** Runs its recipe, if it still has one. */
  compute(): void {
    const recipe = this.#recipe;
    if (!recipe) return;
    const inputs = recipe.inputs.map((input) => input.data());
    this.settle(outcomeOf(recipe, this.schema, inputs));
  }

  /** Takes the outcome of its recipe. */
  settle({ result, trace }: Outcome): void {
    const inputs = this.#recipe?.inputs ?? [];
    // Joined chunks can have outgrown their indices or offsets.
    const { columns, length } = result;
    const fields = this.schema.fields.map((field, i) =>
      field.type === columns[i].type ? field : { ...field, type: columns[i].type },
    );
    this.#store({ fields, metadata: this.schema.metadata, columns, length });
    this.#trace = inputs.some((input) => input.#trace.length > 0)
      ? [...new Set([...inputs.flatMap((input) => input.#trace), ...trace])]
      : trace;
    this.#recipe = undefined;
    for (const input of inputs) input.release();
  }
}

// Filters and computed columns pile up in a pipeline over one source, so that an aggregate at its end can run them all
// in a single pass. Where that would change the answer, the pipeline is cut, and its result becomes a new source.

import { type ChunkedData, oneChunk, type TableData } from "../arrow/data.js";
import { type Field, field, typeName } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { costOf } from "../functions/call.js";
import { once } from "../once.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { Selection } from "../primitives/compact.js";
import { evaluate } from "../primitives/evaluate.js";
import {
  canFail,
  column,
  contains,
  decoded,
  isMaterialised,
  placeholder,
  type RowExpr,
} from "../primitives/rows/row-expr.js";
import type { Rows } from "../primitives/rows/row-program.js";
import { RowBinder } from "./bind.js";
import { portable } from "./portable.js";
import { type Recipe, Relation, type Run, type Schema } from "./relation.js";
import { partsOf, resolved, type Term } from "./term.js";

export interface Pipeline {
  readonly source: Relation;
  /** In order. */
  readonly predicates: readonly Term[];
  /** One for each field of the relation. */
  readonly columns: readonly Term[];
}

/** Past this many terms a kernel compiles slowly, and fusing more gains nothing. */
const MOST_FUSED_TERMS = 128;

/** A pipeline that starts from the relation's result. */
export function startPipeline(source: Relation): Pipeline {
  return { source, predicates: [], columns: source.fields.map((_, index) => ({ kind: "input", index })) };
}

/** The relation's own pipeline if it is still open, or else a new one. */
export function pipelineOf(relation: Relation): Pipeline {
  const pipeline = relation.recipe?.pipeline;
  if (!pipeline) return startPipeline(relation);
  const calls = [...partsOf([...pipeline.predicates, ...pipeline.columns])].filter(({ kind }) => kind === "call");
  return calls.length + pipeline.predicates.length < MOST_FUSED_TERMS ? pipeline : startPipeline(relation);
}

export function checker({ source }: Pipeline): RowBinder {
  return new RowBinder((index) => placeholder(source.fields[index].type));
}

/** What a recipe is routed by, for terms over its one input. */
export function routedBy(terms: readonly Term[]): Pick<Recipe, "reads" | "calls"> {
  const parts = once(() => [...partsOf(terms)]);
  return {
    reads: ([source]) =>
      parts()
        .filter((part) => part.kind === "input")
        .map(({ index }) => source.columns[index]),
    calls: () =>
      parts()
        .filter((part) => part.kind === "call")
        .map(({ declaration }) => costOf(declaration)),
  };
}

export const binderOver = (source: TableData): RowBinder => new RowBinder((index) => sourceOf(source.columns[index]));

/** The rows of the source that the conditions keep, and a binder over all of the source's rows. */
export function overSource(predicates: readonly Term[], source: TableData): [Rows, RowBinder] {
  const binder = binderOver(source);
  return [{ length: source.length, predicates: predicates.map((term) => decoded(binder.bind(term))) }, binder];
}

/** The number of rows that the conditions keep, and a binder over just those. Only the columns in use are compacted. */
export function overKeptRows(predicates: readonly Term[], source: TableData): [Rows, RowBinder] {
  const [rows, binder] = overSource(predicates, source);
  if (predicates.length === 0) return [rows, binder];
  const selection = Selection.of(rows);
  return [{ length: selection.count }, new RowBinder((index) => column(selection.apply(ready(source.columns[index]))))];
}

/** A bare column keeps its chunks. */
export function columnOf(expr: RowExpr, rows: number): ChunkedData {
  return expr.kind === "column" && expr.chunked ? expr.chunked.data : oneChunk(evaluate(expr, rows));
}

const selecting = portable(
  "select",
  ({ predicates, columns }: Omit<Pipeline, "source">): Run =>
    ([data]) => {
      const [{ length }, binder] = overKeptRows(predicates, data);
      return { length, columns: columns.map((term) => columnOf(binder.bind(term), length)) };
    },
);

function relationOf(schema: Schema, pipeline: Pipeline): Relation {
  const { source, predicates, columns } = pipeline;
  return Relation.lazy(schema, {
    name: predicates.length > 0 ? "filter" : "select",
    inputs: [source],
    ...routedBy([...predicates, ...columns]),
    pipeline,
    run: selecting({ predicates, columns }),
  });
}

export function filtered(relation: Relation, condition: Term): Relation {
  let pipeline = pipelineOf(relation);
  const binder = checker(pipeline);
  const bound = decoded(binder.bind(resolved([condition], relation.fields, pipeline.columns)[0]));
  if (bound.type.id !== "bool") {
    throw new BroadheadError("type", `filter needs a condition of type bool, not ${typeName(bound.type)}.`);
  }
  // A column that can fail, or that depends on other rows, must see the rows as they were before this filter. And a
  // condition that cannot fuse must see them as the earlier filters leave them.
  const seesRows = (term: Term): boolean =>
    contains(binder.bind(term), (node) => canFail(node) || node.kind === "materialised");
  if (pipeline.columns.some(seesRows) || (pipeline.predicates.length > 0 && isMaterialised(bound)))
    pipeline = startPipeline(relation);
  const predicates = [...pipeline.predicates, ...resolved([condition], relation.fields, pipeline.columns)];
  return relationOf(relation.schema, { ...pipeline, predicates });
}

/** A column of a verb's result: a term with its name, or the position of a column that stays as it is. */
export type Output = readonly [name: string, term: Term] | number;

/** The field of a result's column. A column that is only passed on or renamed keeps its nullability and metadata. */
export function fieldOf(name: string, term: Term, bound: RowExpr, { source }: Pipeline): Field {
  return term.kind === "input" ? { ...source.fields[term.index], name } : field(name, bound.type);
}

export function selected(relation: Relation, outputs: readonly Output[]): Relation {
  const pipeline = pipelineOf(relation);
  const binder = checker(pipeline);
  const terms = outputs.map((output) => (typeof output === "number" ? pipeline.columns[output] : output[1]));
  const columns = resolved(terms, relation.fields, pipeline.columns);
  const fields = outputs.map((output, i) =>
    typeof output === "number"
      ? relation.fields[output]
      : fieldOf(output[0], columns[i], binder.bind(columns[i]), pipeline),
  );
  return relationOf({ ...relation.schema, fields }, { ...pipeline, columns });
}

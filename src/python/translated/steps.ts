// The steps of a translated query, each as the plan nodes of the verb that it stands for.

import type { Column } from "../../api.js";
import { givenType } from "../../arrow/parse-type.js";
import { type DataType, field, isString, sameType } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { columnData } from "../../frame/column.js";
import { writtenPlan } from "../../frame/compute.js";
import { type Frame, QUERY } from "../../frame/frame.js";
import { scanOf } from "../../frame/query.js";
import { joinAsof } from "../../frame/verbs/joins.js";
import { explode, unnest } from "../../frame/verbs/reshape.js";
import { unique, withRowIndex } from "../../frame/verbs/rows.js";
import type { Source } from "../../io/source.js";
import type { JoinKind, PlanNode } from "../../plan/node.js";
import { type Direction, type PlanColumn, planColumn, rewriter, type Term } from "../../plan/term.js";
import { aggregated } from "../../plan/verbs/aggregate.js";
import { concatenated, zipped } from "../../plan/verbs/concat.js";
import { joined } from "../../plan/verbs/join.js";
import { columnNamed, type Named } from "../../plan/verbs/resolve.js";
import { sliced, sorted } from "../../plan/verbs/rows.js";
import { computed, filtered, projected, selected } from "../../plan/verbs/select.js";
import { malformed } from "../channel.js";
import { asRead, castTo } from "./types.js";

type NamedPlaces = readonly (readonly [name: string, term: number])[];

/** A source gives the columns of these names. `types` is the place of a value that lists Polars' types for them. */
interface Wanted {
  readonly names: readonly string[];
  readonly types: number;
}

/** Other numbers are places too, among the query's terms or values, unless they count rows. */
export type Step = { readonly inputs: readonly number[] } & (
  | ({ readonly kind: "columns"; readonly columns: number; readonly length: number } & Wanted)
  | ({ readonly kind: "handle"; readonly handle: number } & Wanted)
  | ({ readonly kind: "parquet"; readonly path: string; readonly like: string } & Wanted)
  | { readonly kind: "select"; readonly outputs: NamedPlaces }
  | { readonly kind: "filter"; readonly condition: number }
  | { readonly kind: "aggregate"; readonly keys: NamedPlaces; readonly values: NamedPlaces; readonly ordered: boolean }
  | { readonly kind: "sort"; readonly keys: readonly number[]; readonly directions: readonly Direction[] }
  | { readonly kind: "slice"; readonly start: number; readonly length: number }
  | { readonly kind: "distinct"; readonly keys: readonly string[]; readonly keep: string; readonly ordered: boolean }
  | { readonly kind: "rowIndex"; readonly name: string; readonly offset: number }
  | { readonly kind: "explode"; readonly names: readonly string[]; readonly options: object }
  | { readonly kind: "unnest"; readonly names: readonly string[]; readonly options: object }
  | { readonly kind: "asof"; readonly options: number }
  | { readonly kind: "zip"; readonly pads: boolean }
  | { readonly kind: "concat" | "result"; readonly types: number }
  | {
      readonly kind: "join";
      readonly how: JoinKind;
      readonly leftOn: readonly string[];
      readonly rightOn: readonly string[];
      readonly where?: number;
      readonly ordered: boolean;
    }
);

/** What the steps refer to. */
export interface Parts {
  readonly values: readonly unknown[];
  readonly files: ReadonlyMap<string, Source>;
  termsOver(columns: readonly PlanColumn[]): (place: number) => Term;
}

const typesAt = (place: number, { values }: Parts): DataType[] =>
  (values[place] as (DataType | string)[]).map((type) => givenType(type));

/** The fields lose their metadata, in which Polars describes a dictionary that the query may change. */
function source(node: PlanNode, wanted: Wanted, parts: Parts): PlanNode {
  const types = typesAt(wanted.types, parts);
  return projected(
    node,
    wanted.names.map((name, i) =>
      computed(name, asRead(columnNamed(node.columns, name), name, types[i]), { metadata: undefined }),
    ),
  );
}

/** Polars refuses a file whose columns are not those of the first. */
function parquetNode(path: string, like: string, { files }: Parts): PlanNode {
  const [own, first] = [path, like].map((each) => files.get(each) as Source);
  const isLike = ({ name, type }: Source["fields"][number], i: number): boolean =>
    name === first.fields[i].name && sameType(type, first.fields[i].type);
  if (own.fields.length === first.fields.length && own.fields.every(isLike)) return scanOf(own);
  throw new BroadheadError("type", `${path} has other columns than ${like}`);
}

function withTypes(node: PlanNode, types: readonly DataType[]): PlanNode {
  return projected(
    node,
    node.columns.map((column, i) => computed(column.field.name, castTo(column, types[i]))),
  );
}

/** Parts that hold a column in different layouts or precisions meet in Polars' type for it. */
function endToEnd(inputs: readonly PlanNode[], wanted: readonly DataType[]): PlanNode {
  const types = inputs[0].columns.map(({ field: { type } }, i) =>
    inputs.every(({ columns }) => sameType(columns[i].field.type, type)) ? type : wanted[i],
  );
  return concatenated(inputs.map((input) => withTypes(input, types)));
}

/** Strings and lists keep their layouts. Everything else takes exactly Polars' type. */
function result(input: PlanNode, wanted: readonly DataType[]): PlanNode {
  const keepsLayout = (type: DataType): boolean => isString(type) || type.id === "binary" || "item" in type;
  return withTypes(
    input,
    wanted.map((type, i) => (keepsLayout(type) || type.id === "struct" ? input.columns[i].field.type : type)),
  );
}

export function nodeOf(step: Step, inputs: readonly PlanNode[], parts: Parts): PlanNode {
  const [input] = inputs;
  const term = parts.termsOver(inputs.length > 1 ? inputs.flatMap(({ columns }) => columns) : (input?.columns ?? []));
  const named = (places: NamedPlaces): Named[] => places.map(([name, place]) => [name, term(place)]);
  switch (step.kind) {
    case "columns": {
      const data = (parts.values[step.columns] as Column[]).map(columnData);
      const columns = data.map(({ type }, i) => planColumn(field(step.names[i], type)));
      return source({ kind: "table", inputs: [], columns, data, length: step.length }, step, parts);
    }
    case "handle":
      return source(writtenPlan((parts.values[step.handle] as Frame<unknown>)[QUERY]), step, parts);
    case "parquet":
      return source(parquetNode(step.path, step.like, parts), step, parts);
    case "select":
      return selected(input, named(step.outputs));
    case "filter":
      return filtered(input, [term(step.condition)]);
    case "aggregate":
      return aggregated(input, named(step.keys), named(step.values), step.ordered);
    case "sort":
      return sorted(input, { terms: step.keys.map(term), directions: step.directions });
    case "slice":
      return sliced(input, step.start, step.length);
    case "distinct":
      return unique(input, [step.keys, { keep: step.keep, maintainOrder: step.ordered }]);
    case "rowIndex":
      return withRowIndex(input, [step.name, step.offset]);
    case "explode":
      return explode(input, [step.names, step.options]);
    case "unnest":
      return unnest(input, [step.names, step.options]);
    case "concat":
      return endToEnd(inputs, typesAt(step.types, parts));
    case "asof":
      return joinAsof(input, inputs[1], [parts.values[step.options]]);
    case "zip":
      return zipped(inputs, step.pads);
    case "result":
      return result(input, typesAt(step.types, parts));
    case "join": {
      const where = step.where === undefined ? undefined : byName(term(step.where));
      return joined(input, inputs[1], { ...step, where, suffix: "" });
    }
    default:
      throw malformed("a step has no known kind");
  }
}

/** A join gives its right side new columns, so its condition must refer to them by name. */
function byName(condition: Term): Term {
  return rewriter((term) => (term.kind === "column" ? { kind: "name", name: term.field.name } : undefined))(condition);
}

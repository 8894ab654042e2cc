// The nodes of `explode`, `unnest` and `unpivot`.

import { childFields, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { inClass } from "../../functions/type-class.js";
import type { Computed, ExplodeNode, PlanNode } from "../node.js";
import { type PlanColumn, planColumn } from "../term.js";
import { nodesIn } from "../walk.js";
import { concatenated, sharedTypeOf } from "./concat.js";
import { checkDistinct } from "./resolve.js";
import { sliced } from "./rows.js";
import { computed, projected, withColumnsFor } from "./select.js";
import { called, constant, valueTypeOf, widened } from "./terms.js";

function wrongType(verb: string, wanted: string, { field }: PlanColumn): BroadheadError {
  const found = `${JSON.stringify(field.name)} is ${typeName(field.type)}`;
  return new BroadheadError("type", `${verb} takes columns of ${wanted}, but ${found}.`);
}

export function exploded(
  input: PlanNode,
  columns: readonly PlanColumn[],
  rules: Pick<ExplodeNode, "emptyAsNull" | "keepNulls">,
): PlanNode {
  const [rows, plain] = withColumnsFor(
    input,
    columns.map((column) => widened(column, valueTypeOf(column.field.type))),
  );
  const lists = plain.map((list, i) => {
    const { type } = list.field;
    if (!inClass(type, "list") && type.id !== "map") throw wrongType("explode", "lists", columns[i]);
    return { list, column: planColumn({ ...childFields(type)[0], name: columns[i].field.name, nullable: true }) };
  });
  const outputs = input.columns.map((column) => lists[columns.indexOf(column)]?.column ?? column);
  return { kind: "explode", inputs: [rows], columns: outputs, lists, ...rules };
}

export function unnested(input: PlanNode, structs: readonly PlanColumn[], separator?: string): PlanNode {
  const outputs = input.columns.flatMap((column): (PlanColumn | Computed)[] => {
    if (!structs.includes(column)) return [column];
    const type = valueTypeOf(column.field.type);
    if (type.id !== "struct") throw wrongType("unnest", "structs", column);
    const prefix = separator === undefined ? "" : column.field.name + separator;
    return type.fields.map(({ name, metadata }, i) =>
      computed(prefix + name, called("struct_field", [column], { indices: i }), metadata && { metadata }),
    );
  });
  const result = projected(input, outputs);
  checkDistinct(
    "unnest",
    result.columns.map(({ field }) => field.name),
  );
  return result;
}

/** All the rows for the first column, then all for the second, and so on. */
export function unpivoted(
  input: PlanNode,
  on: readonly PlanColumn[],
  index: readonly PlanColumn[],
  variableName: string,
  valueName: string,
): PlanNode {
  checkDistinct("unpivot", [...index.map(({ field }) => field.name), variableName, valueName]);
  const type = sharedTypeOf("unpivot: the columns", on);
  // The optimiser would read a file again for each part. Under a slice it reads the file once, and keeps the rows.
  const readsFiles = [...nodesIn([input])].some(({ kind }) => kind === "scan");
  const rows = on.length === 0 ? sliced(input, 0, 0) : readsFiles && on.length > 1 ? sliced(input, 0) : input;
  const partOf = (column?: PlanColumn): PlanNode =>
    projected(rows, [
      ...index,
      computed(variableName, constant(column?.field.name ?? "", types.string)),
      computed(valueName, column ? widened(column, type) : constant(null, type), { metadata: undefined }),
    ]);
  return on.length === 0 ? partOf() : concatenated(on.map(partOf));
}

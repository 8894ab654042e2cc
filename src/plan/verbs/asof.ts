// The nodes of `joinAsof`.

import { type DataType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import type { AsofRules } from "../../functions/sets/asof-table.js";
import { haveOrderWords, isRankedKey } from "../../functions/sets/ordered-keys.js";
import type { AsofNode, PlanNode } from "../node.js";
import type { Term } from "../term.js";
import { withInputs } from "../walk.js";
import { comparedType } from "./join.js";
import { checkDistinct, columnNamed, resolver } from "./resolve.js";
import { computed, projected, withColumnsFor } from "./select.js";
import { widened } from "./terms.js";

export interface AsofSettings extends Omit<AsofRules, "tolerance"> {
  readonly leftOn: Term;
  readonly rightOn: Term;
  readonly byLeft: readonly string[];
  readonly byRight: readonly string[];
  /** The tolerance for keys of this type. */
  toleranceFor(type: DataType): AsofRules["tolerance"];
  readonly suffix: string;
  /** Whether the right table's key is left out if the left table's has the same name. */
  readonly coalesce: boolean;
}

export function joinedAsof(givenLeft: PlanNode, givenRight: PlanNode, settings: AsofSettings): PlanNode {
  const { leftOn, rightOn, byLeft, byRight, strategy, takesEqual, suffix } = settings;
  const leftNames = new Set(givenLeft.columns.map(({ field }) => field.name));
  // The right side gets columns of its own, since both sides may come from one table.
  const own = projected(
    givenRight,
    givenRight.columns.map((column) => computed(column.field.name, column, { nullable: true })),
  );
  const keys = [resolver(givenLeft.columns)(leftOn), resolver(own.columns)(rightOn)];
  const [leftField, rightField] = keys.map(
    (term) => computed(term.kind === "column" ? term.field.name : "", term).column.field,
  );
  const common = comparedType("joinAsof", leftField, rightField);
  const type = common.id === "float16" ? types.float32 : common;
  if (!haveOrderWords(type, type))
    throw new BroadheadError("type", `joinAsof needs keys that are numbers, times or strings, not ${typeName(type)}.`);
  if (isRankedKey(type) && strategy === "nearest")
    throw new BroadheadError(
      "type",
      `joinAsof cannot measure which key of type ${typeName(type)} is nearest. Cast the keys to float64.`,
    );
  const tolerance = settings.toleranceFor(type);
  const [[left, [leftKey]], [right, [rightKey]]] = [givenLeft, own].map((input, i) =>
    withColumnsFor(input, [widened(keys[i], type)]),
  );
  const by = byLeft.map((name, n) => {
    const [one, other] = [columnNamed(givenLeft.columns, name), columnNamed(own.columns, byRight[n])];
    return { left: one, right: other, type: comparedType("joinAsof", one.field, other.field) };
  });

  const isMerged =
    settings.coalesce && leftOn.kind === "name" && rightOn.kind === "name" && leftOn.name === rightOn.name;
  const added = own.columns
    .filter((column) => !(isMerged && column === keys[1]) && !by.some((key) => key.right === column))
    .map((column) => (leftNames.has(column.field.name) ? computed(column.field.name + suffix, column) : column));
  const on = { left: leftKey, right: rightKey };
  const node: AsofNode = { kind: "asof", inputs: [], columns: [], on, by, strategy, takesEqual, tolerance };
  const result = projected(withInputs(node, [left, right]), [...givenLeft.columns, ...added]);
  checkDistinct("joinAsof", [
    ...leftNames,
    ...result.columns.slice(givenLeft.columns.length).map(({ field }) => field.name),
  ]);
  return result;
}

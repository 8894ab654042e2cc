// The nodes of `join`.

import { type DataType, type Field, sameType, typeName } from "../../arrow/type.js";
import { BroadheadError, kindOf } from "../../errors.js";
import { commonKeyType } from "../../functions/sets/match.js";
import type { JoinKey, JoinKind, JoinNode, PlanNode } from "../node.js";
import { planColumn, type Term } from "../term.js";
import { traitsOf } from "../traits.js";
import { filterOver, testsExistence, withInputs } from "../walk.js";
import { checkDistinct, indexOfColumn } from "./resolve.js";
import { computed, predicatesOf, projected } from "./select.js";

export interface JoinSettings {
  readonly leftOn: readonly string[];
  readonly rightOn: readonly string[];
  readonly how: JoinKind;
  /** Over the names that the inner join would have. */
  readonly where?: Term;
  readonly suffix: string;
  readonly ordered: boolean;
}

export function comparedType(verb: string, left: Field, right: Field): DataType {
  try {
    return commonKeyType(verb, [left.type, right.type]);
  } catch (error) {
    if (!kindOf(error)) throw error;
    const [one, other] = [left, right].map(({ name, type }) => `${JSON.stringify(name)} (${typeName(type)})`);
    throw new BroadheadError("type", `${verb} cannot compare the keys ${one} and ${other}. Cast one of them first.`);
  }
}

export function joined(
  left: PlanNode,
  given: PlanNode,
  { leftOn, rightOn, how, where, suffix, ordered }: JoinSettings,
): PlanNode {
  const leftKeys = leftOn.map((name) => left.columns[indexOfColumn(left.columns, name)]);
  const rightPlaces = rightOn.map((name) => indexOfColumn(given.columns, name));
  const leftNames = new Set(left.columns.map(({ field }) => field.name));
  // The right side gets columns of its own, since both sides may come from one table.
  const right = projected(
    given,
    given.columns.map((column, i) => {
      const { name, nullable } = column.field;
      const clashes = leftNames.has(name) && !rightPlaces.includes(i);
      return computed(clashes ? name + suffix : name, column, {
        nullable: nullable || how === "left" || how === "full",
      });
    }),
  );
  const added = right.columns.filter((_, i) => !rightPlaces.includes(i));
  const keepsRight = how === "right" || how === "full";
  const keys = leftKeys.map((key, n): JoinKey => {
    const other = right.columns[rightPlaces[n]];
    const type = comparedType("join", key.field, other.field);
    const mergedType = sameType(key.field.type, other.field.type) ? key.field.type : type;
    return {
      left: key,
      right: other,
      type,
      merged: keepsRight ? planColumn({ ...key.field, type: mergedType }) : undefined,
    };
  });
  if (!testsExistence({ how })) checkDistinct("join", [...leftNames, ...added.map(({ field }) => field.name)]);

  const conditions = where ? predicatesOf("join: where", [...left.columns, ...added], [where]) : [];
  if (!conditions.every((condition) => traitsOf(condition).isRowWise)) {
    throw new BroadheadError(
      "unsupported",
      "join: where must depend on one pair of rows alone. Compute aggregates and windows first.",
    );
  }
  const own = how === "inner" ? [] : conditions;
  const node: JoinNode = { kind: "join", inputs: [], columns: [], how, keys, where: own, build: "right", ordered };
  const rows = filterOver(withInputs(node, [left, right]), how === "inner" ? conditions : []);
  const leftOutputs = left.columns.map((column) =>
    keepsRight
      ? computed(column.field.name, keys[leftKeys.indexOf(column)]?.merged ?? column, { nullable: true })
      : column,
  );
  return projected(rows, [...leftOutputs, ...(testsExistence({ how }) ? [] : added)]);
}

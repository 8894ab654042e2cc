import { fromValues, holdsExactly } from "../../arrow/build.js";
import { type ArrayData, checkRows } from "../../arrow/data.js";
import { showValue } from "../../arrow/infer.js";
import { field, isInteger, type StructType, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { accumulate } from "../../primitives/hash/accumulate.js";
import { mapValues } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import { apply, column, lookup, parameter, position, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import type { Rows } from "../../primitives/rows/row-program.js";
import { countOfRows, type Groups } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { hasValue } from "../numbers/classify.js";
import { option, optionsClass } from "../options.js";
import { matchKeys } from "../sets/match.js";
import { structsOf } from "./combine.js";
import { ifEnough, lacksValue } from "./nulls.js";

const shader = "aggregates/aggregates";
const rowNumber = converted(position, types.uint64);

const readNames = (value: unknown): string[] | undefined =>
  Array.isArray(value) && value.every((name) => typeof name === "string") ? value : undefined;

/** The names as values that the keys can equal. An integer's name is its decimal digits. */
function namesAsKeys(names: readonly string[], { type }: RowExpr): ArrayData {
  const repeated = names.find((name, n) => names.indexOf(name) !== n);
  if (repeated !== undefined) throw new BroadheadError("key", `pivot_wider: Duplicate key name ${showValue(repeated)}`);
  if (!isInteger(type)) {
    const { width } = { width: undefined, ...type };
    const other = names.find((name) => width !== undefined && Buffer.byteLength(name) !== width);
    if (other === undefined) return fromValues(names, types.string);
    throw new BroadheadError("invalid", `pivot_wider: the key name ${showValue(other)} does not have ${width} bytes.`);
  }
  const numbers = names.map((name) => {
    if (/^-?\d+$/.test(name) && holdsExactly(type, BigInt(name))) return BigInt(name);
    throw new BroadheadError("invalid", `pivot_wider: the key name ${showValue(name)} is not of type ${type.id}.`);
  });
  return fromValues(numbers, type);
}

/** Raises for the first row whose key is null, or is unexpected if that is not allowed. */
function checkKeys(key: RowExpr, place: RowExpr, rows: Rows, ignoreUnexpected: boolean): void {
  const lacks = lacksValue(ignoreUnexpected ? key : place);
  const [row] = reduceToHost([{ op: "min", value: nullUnless(rowNumber, lacks) }], rows);
  if (row >= rows.length) return;
  const [value] = toValues(evaluate(atRows(key, rows.length, parameter(row)), 1));
  throw new BroadheadError(
    "key",
    value === null
      ? `pivot_wider: a pivot key cannot be null (row ${row})`
      : `pivot_wider: Unexpected pivot key: ${showValue(value)} (row ${row})`,
  );
}

/** Each pair of a group and a name is accumulated as a group of its own. `place` is the number of a row's name. */
function fieldsOf(value: RowExpr, place: RowExpr, names: readonly string[], groups: Groups): RowExpr[] {
  const count = groups.count * names.length;
  const cellOf = (group: RowExpr, name: RowExpr): RowExpr =>
    apply({ name: "op_pivot_cell", shader }, [group, name, word(names.length)], types.uint32);
  const predicates = [...(groups.rows.predicates ?? []), isValid(place), hasValue(value)];
  const cells = { count, ids: cellOf(groups.ids, place) };
  const [filled, row] = accumulate([countOfRows, { op: "max", value: rowNumber }], cells, {
    ...groups.rows,
    predicates,
  });
  const isRepeated = apply({ name: "op_is_several", shader }, [filled], types.bool);
  const [cell] = reduceToHost([{ op: "min", value: nullUnless(rowNumber, isRepeated) }], { length: count });
  if (cell < count) {
    const name = showValue(names[Number(cell) % names.length]);
    throw new BroadheadError("invalid", `pivot_wider: Encountered more than one non-null value for the key ${name}`);
  }
  const rows = mapValues(ifEnough(row, filled, 1), { length: count });
  return names.map((_, n) => groups.valuesAt(value, lookup(rows, cellOf(position, word(n)))));
}

export const pivot: Declaration[] = aggregateFunctions({
  name: "pivot_wider",
  doc: "A struct with a field for each key name, which holds the value of the row that has that key.",
  args: ["pivot_keys", "pivot_values"],
  signatures: (["string", "binary", "fixed_size_binary", "integer"] as const).map((keys) => [keys, "any"]),
  options: optionsClass("PivotWiderOptions", {
    keyNames: option.other("The keys to make fields of.", "readonly string[]", readNames),
    unexpectedKeyBehavior: option.choice("What to do with other keys.", ["ignore", "raise"], "ignore"),
  }),
  plan([key, value], { keyNames, unexpectedKeyBehavior }) {
    const type: StructType = { id: "struct", fields: keyNames.map((name) => field(name, value.type)) };
    return {
      type,
      folds: [],
      finish(_, groups) {
        const { length } = groups.rows;
        checkRows(groups.count * keyNames.length, "The table of groups and key names");
        const names = namesAsKeys(keyNames, key);
        const ofProbe = matchKeys(
          "pivot_wider",
          { keys: [key], length },
          { keys: [column(names)], length: names.length },
        );
        const place = column(mapValues(ofProbe, groups.rows));
        checkKeys(key, place, groups.rows, unexpectedKeyBehavior === "ignore");
        return structsOf(type, groups.count, fieldsOf(value, place, keyNames, groups));
      },
    };
  },
});

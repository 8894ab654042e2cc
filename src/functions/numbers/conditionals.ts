// Functions that pick, for each row, one of several values.

import { sliceArray } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { childFields, type DataType, isDecimal, sameType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { narrowed } from "../../primitives/columns/narrow.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { firstIsValid } from "../../primitives/rows/accessors.js";
import { nullUnless } from "../../primitives/rows/basic-ops.js";
import {
  apply,
  column,
  decoded,
  materialised,
  parameter,
  position,
  type RowExpr,
} from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { withoutFloat16 } from "./cast/numbers.js";
import { hasValue } from "./classify.js";
import { materialisedFrom, nullOf } from "./operands.js";
import { commonType, promoted, typesOf } from "./promote.js";

const shader = "core/conditionals";

/** Picks among expressions of one type that has a value in each row. */
type Pick = (values: readonly RowExpr[]) => RowExpr;

const handling = (name: string, ...args: RowExpr[]): RowExpr =>
  apply({ name, shader, nulls: "handle" }, args, args[args.length - 1].type);

/** `widensDecimals`: pyarrow gives some of these functions a decimal128 for any narrower one, even without need. */
function inOneType(caller: string, given: readonly RowExpr[], widensDecimals = true): readonly RowExpr[] {
  if (given.length === 0) throw new BroadheadError("invalid", `${caller} needs at least one value.`);
  const typed = (values: readonly RowExpr[]): DataType[] => typesOf(values).filter(({ id }) => id !== "null");
  const isUniform = (values: readonly RowExpr[]): boolean =>
    typed(values).every((type, _, all) => sameType(type, all[0]));
  const values = isUniform(given) ? given : given.map(decoded);
  const [first = types.null] = typed(values);
  const keeps = isUniform(values) && !(widensDecimals && isDecimal(first));
  const type = keeps ? first : commonType(caller, typed(values));
  return values.map((value) => promoted(value, type, caller));
}

/** For types with children or a dictionary: lays all the values end to end, and picks among their row numbers. */
function pickRows(values: readonly RowExpr[], pick: Pick, skipsNulls: boolean): RowExpr {
  const { type } = values[0];
  return materialised(type, (rows) => {
    const parts = values.map((value) => evaluate(value, value.kind === "scalar" ? 1 : rows));
    let start = 0;
    const places = parts.map((part, i) => {
      const isScalar = values[i].kind === "scalar";
      const args = [position, parameter(start), parameter(Number(!isScalar))];
      const place = apply({ name: "op_place_of_row", shader }, args, types.uint64);
      start += part.length;
      return skipsNulls ? nullUnless(place, hasValue(isScalar ? values[i] : column(part))) : place;
    });
    const result = gather(concatenate(type, parts), pick(places), rows);
    if (type.id !== "dictionary" || sameType(result.type, type)) return narrowed(result, type);
    // The dictionaries together outgrew the indices, but the values in use may not.
    return evaluate(promoted(decoded(column(result)), type, "The result's dictionary"), rows);
  });
}

function picked(values: readonly RowExpr[], pick: Pick, skipsNulls = false): RowExpr {
  const { kind } = layoutOf(values[0].type);
  const isFlat = kind === "bits" || kind === "fixed" || kind === "bytes" || kind === "views";
  return isFlat ? pick(values) : pickRows(values, pick, skipsNulls);
}

/** A null of the type that `values` have, whether they are the values themselves or their row numbers. */
const nullLike = (values: readonly RowExpr[]): RowExpr => nullUnless(values[0], parameter(false, types.bool));

const ifElse = rowFunction({
  name: "if_else",
  doc: "left where the condition is true, right where it is false, and null where it is null.",
  args: ["cond", "left", "right"],
  signatures: [
    ["bool", "any", "any"],
    ["null", "any", "any"],
  ],
  build([condition, ...values]) {
    const test = condition.type.id === "null" ? nullOf(types.bool) : condition;
    return picked(inOneType("if_else", values), ([left, right]) => handling("op_if_else", test, left, right));
  },
});

function firstValid(values: readonly RowExpr[]): RowExpr {
  return values.reduceRight((later, value) => {
    const neverNull = later.kind === "scalar" ? firstIsValid(later.data) : "op" in later && later.op.nulls === "absorb";
    if (!neverNull) return handling("op_coalesce", value, later);
    return apply({ name: "op_fill_null", shader, nulls: "absorb" }, [value, later], value.type);
  });
}

const coalesce = rowFunction({
  name: "coalesce",
  doc: "The first of the values that is not null.",
  args: ["*values"],
  signatures: [["any"]],
  build: (values) => picked(inOneType("coalesce", values), firstValid, true),
});

const fillNull = rowFunction({
  name: "fill_null",
  doc: "The values, with each null replaced by the fill value, which is cast to their type.",
  args: ["values", "fill_value"],
  signatures: [["any", "any"]],
  build([value, fill]) {
    if (value.type.id === "null") return fill;
    return picked([value, promoted(fill, value.type, "fill_null")], firstValid, true);
  },
});

function conditionsIn(struct: RowExpr, cases: number): RowExpr[] {
  const fields = childFields(struct.type);
  if (fields.some(({ type }) => type.id !== "bool")) {
    throw new BroadheadError("type", `case_when: all fields of cond must be bool, but it is ${typeName(struct.type)}.`);
  }
  if (cases !== fields.length && cases !== fields.length + 1) {
    const wanted = `${fields.length} conditions take as many cases, or one more for the rest`;
    throw new BroadheadError("invalid", `case_when: ${wanted}, but there are ${cases}.`);
  }
  const faults = [(): string => "case_when: cond struct must not have outer nulls"];
  const checked = materialisedFrom(struct, struct.type, (data) => {
    const isPresent = apply({ name: "op_not_null", shader, nulls: "absorb", faults }, [column(data)], types.bool);
    if (data.validity) evaluate(isPresent, data.length);
    return data;
  });
  return fields.map((_, i) =>
    materialisedFrom(checked, types.bool, ({ children, offset, length }) => sliceArray(children[i], offset, length)),
  );
}

const caseWhen = rowFunction({
  name: "case_when",
  doc: "The case of the first condition that is true, or else the extra last case, or else null. cond is a struct of bools.",
  args: ["cond", "*cases"],
  signatures: [["struct", "any"]],
  build([struct, ...cases]) {
    const conditions = conditionsIn(struct, cases.length);
    return picked(inOneType("case_when", cases), (each) =>
      conditions.reduceRight(
        (otherwise, condition, i) => handling("op_when", condition, each[i], otherwise),
        each[conditions.length] ?? nullLike(each),
      ),
    );
  },
});

const choose = rowFunction({
  name: "choose",
  doc: "The value whose place among the values, counted from 0, is the index. A null index gives a null.",
  args: ["indices", "*values"],
  signatures: [
    ["integer", "any"],
    ["null", "any"],
  ],
  build([indices, ...values]) {
    const describe = ([index]: readonly unknown[]): string =>
      `choose: index ${index} out of range for ${values.length} values`;
    const op = { name: "op_checked_index", shader: "core/basic", faults: [describe], faultKind: "index" } as const;
    const index = apply(op, [promoted(indices, types.int64, "choose"), parameter(values.length)], types.uint64);
    const isAt = (place: number): RowExpr =>
      apply({ name: "op_equal", shader: "core/compare" }, [index, parameter(place)], types.bool);
    return picked(inOneType("choose", values.map(decoded), false), (each) =>
      each.reduce((others, value, place) => handling("op_if_else", isAt(place), value, others), each[0]),
    );
  },
});

function extreme(name: string, greatest: boolean): Declaration {
  return rowFunction({
    name,
    doc: `The ${greatest ? "greatest" : "least"} of the arguments in each row. NaN loses to every number.`,
    args: ["*args"],
    signatures: alike(1, "number", "temporal", "bytes"),
    options: optionsClass("ElementWiseAggregateOptions", {
      skipNulls: option.bool("Whether nulls are passed over. If not, any null gives a null.", true),
    }),
    build(args, { skipNulls }) {
      const op = skipNulls ? ({ name: "op_extreme_of_valid", nulls: "handle" } as const) : { name: "op_extreme" };
      return inOneType(name, args.map(withoutFloat16), false).reduce((best, value) =>
        apply({ ...op, shader, templates: [greatest] }, [best, value], value.type),
      );
    },
  });
}

export const conditionals: Declaration[] = [
  ifElse,
  coalesce,
  fillNull,
  caseWhen,
  choose,
  extreme("min_element_wise", false),
  extreme("max_element_wise", true),
];

// The join and unique verbs.

import { type ArrayData, type ChunkedData, chunked, oneChunk } from "../arrow/data.js";
import { isRecord, showValue } from "../arrow/infer.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { type DataType, type Field, sameType, typeName, types } from "../arrow/type.js";
import { BroadheadError, kindOf } from "../errors.js";
import { nullOf } from "../functions/numbers/operands.js";
import { promoted } from "../functions/numbers/promote.js";
import { type OptionsOf, option, optionsClass, readOptions } from "../functions/options.js";
import { JOIN_KINDS, type JoinKind, joinPairs, type Pick } from "../functions/sets/join.js";
import { commonKeyType } from "../functions/sets/match.js";
import { narrowed } from "../primitives/columns/narrow.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { group } from "../primitives/hash/group.js";
import { column } from "../primitives/rows/row-expr.js";
import type { Expr } from "./expr.js";
import { checkDistinct } from "./outputs.js";
import { portable } from "./portable.js";
import { Relation, type Run } from "./relation.js";
import { indexOfColumn } from "./term.js";

type Names = string | readonly string[];

export interface JoinOptions {
  /** The keys, if both tables have them under these names. */
  readonly on?: Names;
  readonly leftOn?: Names;
  readonly rightOn?: Names;
  /** `inner` by default. */
  readonly how?: JoinKind | "cross";
  readonly where?: Expr;
  /** Added to the name of a right column that the left table has too. `_right` by default. */
  readonly suffix?: string;
}

function readNames(value: unknown): string[] | undefined {
  const names = [value].flat();
  return names.length > 0 && names.every((name) => typeof name === "string") ? names : undefined;
}

const keyNames = option.optional(option.other("They name the keys.", "a name or an array of names", readNames));
const joinOptions = optionsClass("JoinOptions", {
  on: keyNames,
  leftOn: keyNames,
  rightOn: keyNames,
  how: option.choice("It says which rows to keep.", JOIN_KINDS, "inner"),
  suffix: option.string("It renames right columns.", "_right"),
});

function keysOf(left: Relation, right: Relation, { on, leftOn, rightOn }: OptionsOf<typeof joinOptions>): number[][] {
  const names = [leftOn ?? on, rightOn ?? on];
  if (!names[0] || !names[1] || (on && (leftOn || rightOn))) {
    throw new BroadheadError("invalid", "join needs its keys: either `on`, or both `leftOn` and `rightOn`.");
  }
  if (names[0].length !== names[1].length) {
    throw new BroadheadError("invalid", `join got ${names[0].length} left keys but ${names[1].length} right keys.`);
  }
  return [left, right].map(({ fields }, side) => (names[side] ?? []).map((name) => indexOfColumn(fields, name)));
}

/** The type of a key column that takes its values from both sides. */
function mergedType(left: Field, right: Field): DataType {
  try {
    return sameType(left.type, right.type) ? left.type : commonKeyType("join", [left.type, right.type]);
  } catch (error) {
    if (!kindOf(error)) throw error;
    const [one, other] = [left, right].map(({ name, type }) => `${JSON.stringify(name)} (${typeName(type)})`);
    throw new BroadheadError("type", `join cannot compare the keys ${one} and ${other}. Cast one of them first.`);
  }
}

function bytesPerRow({ type, chunks: [first] }: ChunkedData): number {
  const { kind } = layoutOf(type);
  if (kind !== "bytes" || !first) return kind === "views" ? 16 : widthOf(type);
  return widthOf(type) * (1 + first.buffers[1].size / Math.max(1, first.buffers[0].size));
}

function picked(data: ChunkedData, pick: Pick | undefined): ChunkedData {
  return pick ? oneChunk(narrowed(pick(ready(data)), data.type)) : data;
}

function inType(data: ChunkedData, type: DataType): readonly ArrayData[] {
  return sameType(data.type, type) ? data.chunks : [evaluate(promoted(sourceOf(data), type, "join"), data.length)];
}

interface Plan {
  readonly leftKeys: readonly number[];
  readonly rightKeys: readonly number[];
  /** The right columns that the result has. */
  readonly added: readonly number[];
  readonly how: JoinKind;
  readonly fields: readonly Field[];
}

const joining = portable(
  "join",
  ({ leftKeys, rightKeys, added, how, fields }: Plan): Run =>
    ([one, other]) => {
      const rights = added.map((i) => other.columns[i]);
      const pairs = joinPairs(
        { length: one.length, keys: leftKeys.map((i) => sourceOf(one.columns[i])) },
        { length: other.length, keys: rightKeys.map((i) => sourceOf(other.columns[i])) },
        how,
        [...one.columns, ...rights].reduce((bytes, data) => bytes + bytesPerRow(data), 0),
      );
      const columns = [
        ...one.columns.map((data) => picked(data, pairs.left)),
        ...rights.map((data) => picked(data, pairs.right)),
      ];
      const { rightOnly } = pairs;
      if (!rightOnly) return { length: pairs.length, columns };
      // The unmatched right rows follow as chunks of their own. They bring their keys.
      const sources = [...one.columns.map((_, i) => other.columns[rightKeys[leftKeys.indexOf(i)]]), ...rights];
      const whole = fields.map(({ type }, i) => {
        const tail = sources[i]
          ? picked(sources[i], (data) => rightOnly.apply(data))
          : picked(one.columns[i], (data) => gather(data, nullOf(types.uint32), rightOnly.count));
        return chunked(type, [...inType(columns[i], type), ...(tail.length > 0 ? inType(tail, type) : [])]);
      });
      return { length: pairs.length + rightOnly.count, columns: whole };
    },
);

export function joined(left: Relation, right: Relation, given: unknown): Relation {
  if (!isRecord(given) && !readNames(given)) {
    throw new BroadheadError("type", `join takes the keys' names or options such as { on }, not ${showValue(given)}.`);
  }
  const options = readOptions("join", joinOptions, isRecord(given) ? given : { on: given });
  const { how, suffix } = options as OptionsOf<typeof joinOptions>;
  const [leftKeys, rightKeys] = keysOf(left, right, options as OptionsOf<typeof joinOptions>);
  const keyTypes = leftKeys.map((key, n) => mergedType(left.fields[key], right.fields[rightKeys[n]]));
  const keepsRight = how === "right" || how === "full";
  const added = how === "semi" || how === "anti" ? [] : [...right.fields.keys()].filter((i) => !rightKeys.includes(i));

  const leftNames = left.fields.map(({ name }) => name);
  const fields = [
    ...left.fields.map((field, i) =>
      keepsRight ? { ...field, type: keyTypes[leftKeys.indexOf(i)] ?? field.type, nullable: true } : field,
    ),
    ...added.map((i) => {
      const { name, nullable, ...rest } = right.fields[i];
      const own = leftNames.includes(name) ? name + suffix : name;
      return { ...rest, name: own, nullable: nullable || how === "left" || how === "full" };
    }),
  ];
  checkDistinct("join", [...new Set(leftNames), ...fields.slice(leftNames.length).map(({ name }) => name)]);

  const run = joining({ leftKeys, rightKeys, added, how, fields });
  return Relation.lazy({ fields }, { name: "join", inputs: [left, right], run });
}

const keepingFirsts = portable(
  "unique",
  (keys: readonly number[]): Run =>
    ([data]) => {
      if (keys.length === 0) return { ...data, length: Math.min(data.length, 1) };
      const grouping = group(
        keys.map((i) => sourceOf(data.columns[i])),
        { length: data.length },
      );
      if (grouping.count === data.length) return data;
      const firsts = column(grouping.firstRows);
      const columns = data.columns.map((each) => picked(each, (whole) => gather(whole, firsts, grouping.count)));
      return { length: grouping.count, columns };
    },
);

/** The first row with each combination of the named columns, or of all columns. */
export function distinctRows(relation: Relation, names: readonly unknown[]): Relation {
  const given = names.flat();
  if (given.length > 0 && !readNames(given)) {
    throw new BroadheadError("type", `unique takes the names of columns, not ${showValue(given)}.`);
  }
  const keys = readNames(given)?.map((name) => indexOfColumn(relation.fields, name)) ?? [...relation.fields.keys()];
  return Relation.lazy(relation.schema, { name: "unique", inputs: [relation], run: keepingFirsts(keys) });
}

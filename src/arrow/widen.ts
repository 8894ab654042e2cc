// Concatenating or repeating rows can outgrow a type's offsets, indices or run ends. These give the type that holds them.

import { BroadheadError } from "../errors.js";
import type { ArrayData } from "./data.js";
import { widthOf } from "./layout.js";
import {
  childFields,
  type DataType,
  type Field,
  integerType,
  isSigned,
  sameType,
  storageOf,
  typeName,
  types,
} from "./type.js";

/** The integer type itself if it holds `greatest`, or else the narrowest of the same sign that does. */
export function integerHolding(type: DataType, greatest: number): DataType {
  const signed = isSigned(type);
  let width = widthOf(type);
  while (greatest >= 2 ** (width * 8 - Number(signed))) width *= 2;
  return width === widthOf(type) ? type : integerType(width, signed);
}

/** The type itself if its offsets reach `greatest`, or else its large form. */
export function offsetsHolding(logical: DataType, greatest: number): DataType {
  if (greatest < 2 ** 31 || widthOf(logical) === 8) return logical;
  const type = storageOf(logical);
  if (type.id === "string" || type.id === "binary") return withStorage(logical, types[`large_${type.id}`]);
  if (type.id === "list" || type.id === "list_view") return withStorage(logical, { ...type, id: `large_${type.id}` });
  const limit = `${typeName(logical)} holds at most ${2 ** 31 - 1}`;
  throw new BroadheadError("capacity", `The result has ${greatest} items, but ${limit}. Work on it in parts.`);
}

export function withStorage(logical: DataType, storage: DataType): DataType {
  return logical.id === "extension" ? { ...logical, storage } : storage;
}

/** The type with its children's types taken from these arrays. It is the same object if none has been widened. */
export function withChildren(logical: DataType, children: readonly ArrayData[]): DataType {
  const type = storageOf(logical);
  if (childFields(type).every((member, i) => sameType(member.type, children[i].type))) return logical;
  const updated = (member: Field, i: number): Field => ({ ...member, type: children[i].type });
  if ("item" in type) return withStorage(logical, { ...type, item: updated(type.item, 0) });
  if ("fields" in type) return withStorage(logical, { ...type, fields: type.fields.map(updated) });
  const [runEnds, values] = childFields(type).map(updated);
  return withStorage(logical, { id: "run_end_encoded", runEnds, values });
}

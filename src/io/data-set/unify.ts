// One schema for files whose schemas differ.

import { widthOf } from "../../arrow/layout.js";
import {
  type DataType,
  type Field,
  isBytes,
  isDecimal,
  isFloating,
  isInteger,
  isString,
  sameType,
  typeName,
  types,
} from "../../arrow/type.js";
import { BroadheadError, kindOf } from "../../errors.js";
import { commonType } from "../../functions/numbers/promote.js";

export interface FileSchema {
  readonly path: string;
  readonly fields: readonly Field[];
  /** Set for CSV and JSON, whose columns can be read again as text. */
  readonly isText: boolean;
}

const isList = (type: DataType): type is DataType & { id: "list" | "large_list"; item: Field } =>
  type.id === "list" || type.id === "large_list";

const isNested = (type: DataType): boolean => "item" in type || "fields" in type;

/** Where each of `wanted` is in `fields`, or -1. Columns that share a name are matched in order. */
export function placesOf(wanted: readonly Field[], fields: readonly Field[]): number[] {
  const names: (string | undefined)[] = fields.map(({ name }) => name);
  return wanted.map(({ name }, i) => {
    const place = names[i] === name ? i : names.indexOf(name);
    if (place >= 0) names[place] = undefined;
    return place;
  });
}

/** The fields of both lists. One that either lacks is nullable. Undefined if `typeOf` finds no type for some field. */
function merged(
  first: readonly Field[],
  other: readonly Field[],
  typeOf: (first: Field, other: Field) => DataType | undefined,
): Field[] | undefined {
  const places = placesOf(first, other);
  const fields: Field[] = [];
  for (const [i, field] of first.entries()) {
    const match = other[places[i]];
    const type = match ? typeOf(field, match) : field.type;
    if (!type) return undefined;
    fields.push({ ...field, type, nullable: field.nullable || (match?.nullable ?? true) });
  }
  const matched = new Set(places);
  return [...fields, ...other.filter((_, i) => !matched.has(i)).map((field) => ({ ...field, nullable: true }))];
}

/** A type that holds the values of both, if there is one. */
export function typeHolding(a: DataType, b: DataType): DataType | undefined {
  if (b.id === "null" || sameType(a, b)) return a;
  if (a.id === "null") return b;
  if (a.id === "dictionary" && b.id === "dictionary") {
    const [index, value] = [widthOf(b.index) > widthOf(a.index) ? b.index : a.index, typeHolding(a.value, b.value)];
    return value && { ...a, index, value, ordered: a.ordered && b.ordered };
  }
  if (a.id === "dictionary") return typeHolding(a.value, b);
  if (b.id === "dictionary") return typeHolding(a, b.value);
  const ofFields = (x: Field, y: Field): DataType | undefined => typeHolding(x.type, y.type);
  if (isList(a) && isList(b)) {
    const [item] = merged([a.item], [{ ...b.item, name: a.item.name }], ofFields) ?? [];
    return item && { id: a.id === b.id ? a.id : "large_list", item };
  }
  if (a.id === "struct" && b.id === "struct") {
    const fields = merged(a.fields, b.fields, ofFields);
    return fields && { id: "struct", fields };
  }
  const both = [a, b];
  if (both.some(isFloating) && both.some(isInteger)) return types.float64;
  // Functions would compute on these pairs, but only by rounding decimals or by taking text for bytes.
  if ((both.some(isFloating) && both.some(isDecimal)) || (both.every(isBytes) && isString(a) !== isString(b)))
    return undefined;
  try {
    return commonType("read", both);
  } catch (error) {
    if (kindOf(error)) return undefined;
    throw error;
  }
}

/** The columns of all the files, in order of first appearance. */
export function unified(schemas: readonly FileSchema[]): Field[] {
  let fields = [...schemas[0].fields];
  for (const { path, fields: own, isText } of schemas.slice(1)) {
    const typeOf = (known: Field, { name, type }: Field): DataType => {
      const common = typeHolding(known.type, type);
      if (common) return common;
      // In one text file, a column of such mixed values would be text too.
      if (isText && !isNested(type) && !isNested(known.type)) return types.string;
      const typeIn = ({ fields }: FileSchema): DataType => fields.find((each) => each.name === name)?.type ?? type;
      const other = schemas.find((schema) => !typeHolding(typeIn(schema), type));
      const elsewhere = other ? `${typeName(typeIn(other))} in ${other.path}` : `${typeName(known.type)} in the others`;
      throw new BroadheadError(
        "type",
        `Cannot read ${path} with the other files: its column ${JSON.stringify(name)} is ${typeName(type)}, but that is ` +
          `${elsewhere}. Read them apart, cast the column, and concat them.`,
      );
    };
    fields = merged(fields, own, typeOf) as Field[];
  }
  return fields;
}

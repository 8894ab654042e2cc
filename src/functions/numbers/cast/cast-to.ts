// The cast table: which way a value of one type takes to another. Lists, maps, structs and dictionaries cast their
// children by the same table. What lies under a null parent is never cast.

import { type ArrayData, arrayData, checkRows, retyped, sliceArray } from "../../../arrow/data.js";
import { layoutOf, widthOf } from "../../../arrow/layout.js";
import {
  childFields,
  type DataType,
  type DictionaryType,
  type Field,
  integerType,
  isBytes,
  isDecimal,
  isFloating,
  isInteger,
  isString,
  isTemporal,
  sameType,
  storageOf,
  typeName,
  types,
} from "../../../arrow/type.js";
import { BroadheadError, kindOf } from "../../../errors.js";
import { evaluate } from "../../../primitives/evaluate.js";
import { gather } from "../../../primitives/gather.js";
import { group } from "../../../primitives/hash/group.js";
import { listItems } from "../../../primitives/list-items.js";
import { mapValues } from "../../../primitives/map.js";
import { nullsOf } from "../../../primitives/rows/accessors.js";
import { converted, isValid, nullUnless } from "../../../primitives/rows/basic-ops.js";
import {
  apply,
  column,
  decoded,
  lookup,
  parameter,
  placeholder,
  position,
  type RowExpr,
  retype,
} from "../../../primitives/rows/row-expr.js";
import { materialisedFrom, nullOf } from "../operands.js";
import { castBytes } from "./bytes.js";
import { requireOfRows } from "./checks.js";
import { decimalToFloat, decimalToInteger, floatToDecimal, integerToDecimal, rescaled } from "./decimals.js";
import { castNumber } from "./numbers.js";
import { type CastRules, unsupportedCast } from "./rules.js";
import { castTemporal } from "./temporal.js";
import { parsed, printed } from "./text.js";
import { validityFromStart } from "./validity.js";

const isPlainNumber = (type: DataType): boolean => type.id === "bool" || isInteger(type) || isFloating(type);

/** Between an extension type and its storage. */
export function relabelled(value: RowExpr, type: DataType): RowExpr {
  const { id } = storageOf(type);
  const isFlat = childFields(type).length === 0 && id !== "dictionary" && id !== "struct";
  return isFlat || value.type === type
    ? retype(value, type)
    : materialisedFrom(value, type, (data) => retyped(data, type));
}

const castData = (data: ArrayData, to: DataType, rules: CastRules): ArrayData =>
  retyped(evaluate(castTo(column(data), to, rules), data.length), to);

function mismatch(from: DataType, to: DataType, { caller }: CastRules, reason: string): BroadheadError {
  return new BroadheadError("type", `${caller}: Cannot cast ${typeName(from)} to ${typeName(to)}: ${reason}.`);
}

function castMember(parent: ArrayData, place: number, wanted: Field, rules: CastRules): ArrayData {
  const { length } = parent;
  if (place < 0) return evaluate(nullOf(wanted.type), length);
  const member = sliceArray(parent.children[place], parent.offset, length);
  if (!wanted.nullable && nullsOf(member)) {
    const isPresent = nullUnless(isValid(column(member)), isValid(column(parent)));
    const message = `${rules.caller}: The field "${wanted.name}" has nulls, but is to be non-nullable`;
    requireOfRows("true", [isPresent], length, () => message);
  }
  const needsMask = nullsOf(parent) && !sameType(member.type, wanted.type);
  const visible = needsMask ? gather(member, nullUnless(position, isValid(column(parent))), length) : member;
  return castData(visible, wanted.type, rules);
}

/** `places` gives each new field's place among the old, or -1 for one that is all null. */
function castFields(value: RowExpr, to: DataType, places: readonly number[], rules: CastRules): RowExpr {
  const wanted = childFields(to);
  for (const [i, { name, type, nullable }] of wanted.entries()) {
    if (places[i] >= 0) castTo(placeholder(childFields(value.type)[places[i]].type), type, rules);
    else if (!nullable) throw mismatch(value.type, to, rules, `the non-nullable field "${name}" is not there`);
  }
  return materialisedFrom(value, to, (data) => {
    const members = wanted.map((each, i) => castMember(data, places[i], each, rules));
    return arrayData(to, data.length, [], validityFromStart(data), members);
  });
}

/** Fields are matched by name, and those of one name in order. */
function castStruct(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const unused: (string | undefined)[] = childFields(value.type).map(({ name }) => name);
  const places = childFields(to).map(({ name }) => {
    const place = unused.indexOf(name);
    if (place >= 0) unused[place] = undefined;
    return place;
  });
  return castFields(value, to, places, rules);
}

/** The buffers of the new lists, and the row of the old child for each of their items. */
function relisted(data: ArrayData, to: DataType, { caller }: CastRules): [ArrayData["buffers"], RowExpr, number] {
  const { length } = data;
  const take = (name: string, ...args: RowExpr[]): RowExpr => apply({ name, shader: "core/take" }, args, types.uint32);
  if (to.id === "fixed_size_list") {
    const message = `${caller}: A list can be cast to ${typeName(to)} only if it has ${to.size} items`;
    requireOfRows("size", [column(data), parameter(to.size)], length, () => message);
    checkRows(length * to.size, "The lists' child");
    const size = parameter(to.size, types.uint32);
    return [
      [],
      take("op_fixed_item", lookup(data, take("op_fixed_parent", position, size)), position, size),
      length * to.size,
    ];
  }
  const offsetType = integerType(widthOf(to), true);
  const { offsets, items } = listItems(column(data), length, offsetType);
  if (offsets.type !== offsetType) {
    throw new BroadheadError("invalid", `${caller}: ${items.length} items are too many for ${typeName(to)}.`);
  }
  if (layoutOf(to).kind === "list") return [offsets.buffers, column(items), items.length];
  const sizes = apply({ name: "op_taken_size", shader: "core/take", nulls: "absorb" }, [column(data)], types.uint32);
  return [
    [offsets.buffers[0], mapValues(converted(sizes, offsetType), { length }).buffers[0]],
    column(items),
    items.length,
  ];
}

function castList(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  const [{ type: fromItem }, { type: toItem }] = [from, to].map((type) => childFields(type)[0]);
  if (to.id === "map" && from.id !== "map") throw unsupportedCast(from, to, rules);
  if (from.id === "map" && (toItem.id !== "struct" || toItem.fields.length !== 2)) {
    throw mismatch(from, to, rules, "a map's items are structs of two fields");
  }
  if (from.id === "fixed_size_list" && to.id === from.id && to.size !== from.size) {
    throw mismatch(from, to, rules, "their sizes differ");
  }
  const castItems = (items: RowExpr): RowExpr =>
    from.id === "map" ? castFields(items, toItem, [0, 1], rules) : castTo(items, toItem, rules);
  castItems(placeholder(fromItem));
  return materialisedFrom(value, to, (data) => {
    const [buffers, rows, count] = relisted(data, to, rules);
    const child = evaluate(castItems(column(gather(data.children[0], rows, count))), count);
    return arrayData(to, data.length, buffers, validityFromStart(data), [retyped(child, toItem)]);
  });
}

/** Indices and values, with the values in order of first appearance and nulls only among the indices. */
function encoded(data: ArrayData): [RowExpr, ArrayData] {
  const valid = isValid(column(data));
  const { ids, firstRows, count } = group([column(data)], { length: data.length, predicates: [valid] });
  return [nullUnless(ids, valid), gather(data, column(firstRows), count)];
}

function castToDictionary(value: RowExpr, to: DictionaryType, rules: CastRules): RowExpr {
  const from = value.type;
  castTo(placeholder(from.id === "dictionary" ? from.value : from), to.value, rules);
  const assemble = (indices: RowExpr, values: ArrayData, length: number): ArrayData => {
    // An index that wrapped would point to another value, or to none.
    const narrow = evaluate(castTo(indices, to.index, { caller: rules.caller }), length);
    return { ...narrow, type: to, dictionary: castData(values, to.value, rules) };
  };
  return materialisedFrom(value, to, (data) => {
    const { type, dictionary, length } = data;
    if (type.id !== "dictionary" || !dictionary) return assemble(...encoded(data), length);
    try {
      return assemble(column({ ...data, type: type.index, dictionary: undefined, foreign: false }), dictionary, length);
    } catch (error) {
      if (kindOf(error) !== "invalid") throw error;
      // What does not fit may be a value that no row uses, as after a filter.
      return assemble(...encoded(evaluate(decoded(column(data)), length)), length);
    }
  });
}

/** Neither type is null, encoded or an extension, and they differ. */
function castPlain(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  if (isBytes(from) && isBytes(to)) return castBytes(value, to, rules);
  if (isBytes(from) && from.id !== "fixed_size_binary") return parsed(value, to, rules);
  if (isString(to)) return printed(value, to, rules);
  if (isPlainNumber(from) && isPlainNumber(to)) return castNumber(value, to, rules);
  if (isDecimal(to) && isDecimal(from)) return rescaled(value, to, rules);
  if (isDecimal(to) && isInteger(from)) return integerToDecimal(value, to, rules);
  if (isDecimal(to) && isFloating(from)) return floatToDecimal(value, to, rules);
  if (isDecimal(from) && isInteger(to)) return decimalToInteger(value, to, rules);
  if (isDecimal(from) && isFloating(to)) return decimalToFloat(value, to, rules);
  if (isTemporal(from) || isTemporal(to)) return castTemporal(value, to, rules);
  if (from.id === "struct" && to.id === "struct") return castStruct(value, to, rules);
  if ("item" in from && "item" in to) return castList(value, to, rules);
  throw unsupportedCast(from, to, rules);
}

/** Throws at once if there is no such cast. A value that it would change is a fault of the expression. */
export function castTo(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  if (sameType(from, to)) return value;
  if (from.id === "null") return nullOf(to);
  if (from.id === "extension" && to.id === "extension") {
    throw unsupportedCast(from, to, rules, "Go through their storage type.");
  }
  if (from.id === "extension") return castTo(relabelled(value, from.storage), to, rules);
  if (to.id === "extension") return relabelled(castTo(value, to.storage, rules), to);
  if (to.id === "dictionary") return castToDictionary(from.id === "dictionary" ? value : decoded(value), to, rules);
  const plain = decoded(value);
  if (plain !== value) return castTo(plain, to, rules);
  return rules.castPlain && childFields(from).length === 0
    ? rules.castPlain(value, to, castPlain)
    : castPlain(value, to, rules);
}

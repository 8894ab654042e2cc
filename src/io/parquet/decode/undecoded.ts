// A column that stays in its pages until a query reads it. After a filter, only the rows that are left get decoded.

import type { ArrayData } from "../../../arrow/data.js";
import { layoutOf } from "../../../arrow/layout.js";
import { types } from "../../../arrow/type.js";
import type { UndecodedColumn } from "../../source.js";
import type { SchemaNode } from "../footer/schema.js";
import { Physical } from "../format.js";
import type { LeafPages } from "../pages.js";
import { FEWEST_ROWS_IN_LIGHTER_FORM, lighterType } from "./arrays.js";
import type { Slots } from "./levels.js";
import { inLayoutOf, mergedDictionary, surelyFitsOffsets } from "./strings.js";
import { decodeIndices, decodeValues, isDirect } from "./values.js";

const NUMBERS: readonly number[] = [Physical.int32, Physical.int64, Physical.float, Physical.double];

/** Undefined unless it is a long column of numbers or strings, without nulls, in plain or dictionary pages. */
export function undecodedColumn(node: SchemaNode, pages: LeafPages): UndecodedColumn | undefined {
  const { leaf, field } = node;
  const { entries: length, bytes, data, dictionaries } = pages;
  if (!leaf || leaf.repetition > 0 || pages.values < length || length < FEWEST_ROWS_IN_LIGHTER_FORM || !isDirect(pages))
    return undefined;
  const held = [bytes, data, dictionaries];
  const slotsOf = (chosen?: ArrayData): Slots => ({ length: chosen?.length ?? length, chosen });
  const lighter = lighterType(node, pages);
  if (lighter?.id === "dictionary") {
    const { dictionary, renumbered } = mergedDictionary(pages);
    return {
      type: types.int32,
      length,
      dictionary: inLayoutOf(field.type, dictionary),
      held: [held, renumbered],
      decode: (rows) => decodeIndices(pages, slotsOf(rows), renumbered),
    };
  }
  const type = lighter ?? field.type;
  const { kind } = layoutOf(type);
  const suits =
    kind === "views"
      ? leaf.physical === Physical.byteArray && (!lighter || surelyFitsOffsets(pages))
      : kind === "fixed" && NUMBERS.includes(leaf.physical);
  return suits ? { type, length, held, decode: (rows) => decodeValues(pages, type, slotsOf(rows)) } : undefined;
}

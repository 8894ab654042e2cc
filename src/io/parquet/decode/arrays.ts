// Builds the Arrow array of a column from the pages of its leaves.

import { type ArrayData, arrayData, checkRows } from "../../../arrow/data.js";
import { layoutOf, widthOf } from "../../../arrow/layout.js";
import { type DataType, isBytes, storageOf, types } from "../../../arrow/type.js";
import { DataBuffer } from "../../../device/buffer.js";
import { decodedWithCodes } from "../../../primitives/columns/with-codes.js";
import { gather } from "../../../primitives/gather.js";
import { mapValues } from "../../../primitives/map.js";
import { converted } from "../../../primitives/rows/basic-ops.js";
import { column } from "../../../primitives/rows/row-expr.js";
import { damaged } from "../faults.js";
import type { SchemaNode } from "../footer/schema.js";
import { Physical } from "../format.js";
import type { LeafPages } from "../pages.js";
import { PageKernels } from "./kernels.js";
import { inSlots, LeafLevels, packedBits, type Slots } from "./levels.js";
import { decodeStrings, fitsOffsets } from "./strings.js";
import { decodeValues, isAllDictionary } from "./values.js";

const LEAST_ROWS_PER_CODE = 8;
const MOST_NARROW_DIGITS = 18;
/** Shorter batches are better left plain, since a scan can then put several together. */
export const FEWEST_ROWS_IN_LIGHTER_FORM = 2 ** 15;
/** Work on fewer strings than this is too short for their codes to be worth keeping beside them. */
const FEWEST_ROWS_WITH_CODES = 2 ** 15;

/** Whether arrays of the node's type are built here. */
export function knowsLayout({ field, children }: SchemaNode): boolean {
  return layoutOf(field.type).kind !== "list_view" && children.every(knowsLayout);
}

function leafArray(pages: LeafPages, type: DataType, slots: Slots): ArrayData {
  const storage = storageOf(type);
  if (storage.id === "null") return arrayData(type, slots.length, []);
  const isString = pages.leaf.physical === Physical.byteArray && !("scale" in storage);
  return isString ? decodeStrings(pages, type, slots) : decodeValues(pages, type, slots);
}

/** The items of a list of fixed size, with nulls added for those of its null rows. */
function fixedItems(size: number, { length, validity, offsets }: Slots, stored: ArrayData): ArrayData {
  const kernels = new PageKernels("levels");
  const lists = { size, validity: validity?.bitmap, stored_offsets: offsets };
  kernels.runChecked("check_sizes", length, lists);
  if (!validity) return stored;
  const count = length * size;
  checkRows(count, "a list");
  const [unpacked, sources] = [DataBuffer.allocate(count), DataBuffer.allocate(count * 4)];
  kernels.run("find_items", count, { ...lists, unpacked, sources });
  return gather(stored, column(arrayData(types.uint32, count, [sources], packedBits(unpacked, count, 1))), count);
}

function nestedArray(type: DataType, slots: Slots, children: ArrayData[]): ArrayData {
  const { length, offsets } = slots;
  const layout = layoutOf(type);
  if (layout.kind === "fixed_list") return inSlots(type, slots, [], [fixedItems(layout.size, slots, children[0])]);
  if (!offsets && children.some((child) => child.length !== length)) {
    throw damaged("the fields of a struct differ in length");
  }
  let buffers = offsets ? [offsets] : [];
  if (widthOf(type) === 8) {
    const wide = converted(column(arrayData(types.int32, length + 1, buffers)), types.int64);
    buffers = [...mapValues(wide, { length: length + 1 }).buffers];
  }
  return inSlots(type, slots, buffers, children);
}

/** The array, and the levels of its first leaf, from which its parent takes its own slots. */
function build(node: SchemaNode, pagesOf: (node: SchemaNode) => LeafPages): [ArrayData, LeafLevels] {
  const { type, nullable } = node.field;
  let data: ArrayData;
  let levels: LeafLevels;
  if (node.leaf) {
    const pages = pagesOf(node);
    levels = new LeafLevels(pages);
    data = leafArray(pages, type, levels.slotsOf(node));
  } else {
    const built = node.children.map((child) => build(child, pagesOf));
    levels = built[0][1];
    const children = built.map(([child]) => child);
    data = nestedArray(type, levels.slotsOf(node), children);
  }
  // A required field holds zeros under a null struct. But a dictionary may have no value for 0 to refer to.
  const keepsNulls = nullable || data.dictionary?.length === 0 || !data.validity;
  return [keepsNulls ? data : { ...data, validity: undefined, nullCount: 0 }, levels];
}

/** Merging the dictionaries of several row groups hashes their values, which only many more rows can repay. */
const isWorthCoding = (pages: LeafPages): boolean =>
  isAllDictionary(pages) && pages.dictionaryValues * LEAST_ROWS_PER_CODE <= pages.entries;

/** The type in which a scan would rather take the column, if there is one. Views may prove too long for the column's own. */
export function lighterType({ field: { type }, leaf }: SchemaNode, pages: LeafPages): DataType | undefined {
  const isString = isBytes(type) && leaf?.physical === Physical.byteArray;
  if (isString && isWorthCoding(pages)) return { id: "dictionary", index: types.int32, value: type, ordered: false };
  if (!leaf || pages.entries < FEWEST_ROWS_IN_LIGHTER_FORM) return undefined;
  if (isString) return layoutOf(type).kind === "bytes" ? types.binary_view : undefined;
  const isInteger = leaf.physical === Physical.int32 || leaf.physical === Physical.int64;
  const isNarrow = isInteger && type.id === "decimal128" && type.precision <= MOST_NARROW_DIGITS;
  return isNarrow ? { ...type, id: "decimal64" } : undefined;
}

/** `pages` has those of each leaf, in order. See `ReadSettings` for `keepsEncoding`. */
export function columnArray(node: SchemaNode, pages: readonly LeafPages[], keepsEncoding = false): ArrayData {
  const lighter = lighterType(node, pages[0]);
  const as = (own: DataType): ArrayData => build({ ...node, field: { ...node.field, type: own } }, () => pages[0])[0];
  if (lighter && keepsEncoding) {
    const data = as(lighter);
    if (lighter.id !== "binary_view" || fitsOffsets(data)) return data;
  } else if (lighter?.id === "dictionary" && pages[0].entries >= FEWEST_ROWS_WITH_CODES)
    return decodedWithCodes(as(lighter));
  let next = 0;
  return build(node, () => pages[next++])[0];
}

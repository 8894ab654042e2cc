// The columns of a data set, and how the batches of each file become those.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, arrayData, type ChunkedData, oneChunk, sliceArray, type TableData } from "../../arrow/data.js";
import { type DataType, type Field, isInteger, isString, sameType, typeName, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { callFunction } from "../../functions/index.js";
import { gather } from "../../primitives/gather.js";
import { operation } from "../../primitives/routing/operation.js";
import { word } from "../../primitives/rows/row-expr.js";
import { isLighterForm, type Source } from "../source.js";
import type { FileList } from "./file-list.js";
import { placesOf } from "./unify.js";

const COST = { name: "read", like: "cast" };
/** From so many rows on, a partition's text is worth giving as a dictionary of one value. */
const FEWEST_CODED_ROWS = 2 ** 16;

const castTo = (data: ChunkedData, targetType: DataType): ChunkedData =>
  sameType(data.type, targetType) ? data : (callFunction("cast", [data], { targetType }) as ChunkedData);

function repeated(value: ArrayData, length: number, mayEncode: boolean): ChunkedData {
  return operation(COST, [oneChunk(arrayData(types.null, length, []))], () => {
    if (!mayEncode || !isString(value.type) || length < FEWEST_CODED_ROWS || value.validity)
      return oneChunk(gather(value, word(0), length));
    const type: DataType = { id: "dictionary", index: types.int32, value: value.type, ordered: false };
    return oneChunk({ ...arrayData(type, length, [DataBuffer.filled(length * 4, 0)]), dictionary: value });
  });
}

/** A key's values in the type of the stored column of its name, if both are the same kind of thing. */
function asStored(values: ChunkedData, { type }: Field): ChunkedData | undefined {
  const stored = type.id === "dictionary" ? type.value : type;
  const isAlike = [isInteger, isString].some((is) => is(stored) && is(values.type)) || sameType(stored, values.type);
  try {
    return isAlike ? castTo(values, stored) : undefined;
  } catch (error) {
    if (kindOf(error) === "invalid") return undefined;
    throw error;
  }
}

/** The columns that the files store come first. A key that they also store is read from them. */
export class Layout {
  readonly fields: readonly Field[];
  /** By field, its values for each file if only the folders have it. */
  readonly #keys: readonly (ChunkedData | undefined)[];

  constructor(
    private readonly list: FileList,
    stored: readonly Field[],
    name: string,
    wanted?: readonly string[],
  ) {
    const { partitions } = list;
    const added = partitions.fields.filter((key) => !stored.some((field) => field.name === key.name));
    const all = [...stored, ...added];
    const named = (column: string): Field => {
      const found = all.find((field) => field.name === column);
      if (found) return found;
      throw new BroadheadError("key", `Cannot read ${name}: none of its files has a column ${JSON.stringify(column)}.`);
    };
    this.fields = wanted?.map(named) ?? all;
    this.#keys = this.fields.map((field) => partitions.columns[partitions.fields.indexOf(field)]);
  }

  isStored(column: number): boolean {
    return !this.#keys[column];
  }

  /** See `Source.partitions`. */
  partitions(): Source["partitions"] {
    const { fields, columns, length } = this.list.partitions;
    const values = this.fields.map((field, i) => {
      const key = columns[fields.findIndex(({ name }) => name === field.name)];
      return this.#keys[i] ?? (key && asStored(key, field));
    });
    return values.some(Boolean) ? { count: length, values } : undefined;
  }

  /** Where each of these columns is among a file's fields, or -1. */
  placesIn(fields: readonly Field[], columns: readonly number[]): number[] {
    const distinct = [...new Set(this.fields)];
    const places = placesOf(distinct, fields);
    return columns.map((column) => (this.isStored(column) ? places[distinct.indexOf(this.fields[column])] : -1));
  }

  /**
   * These columns of some rows of a file. `stored` has those that the file has. With `mayEncode`, a column may be
   * dictionary-encoded although its field is not.
   */
  batchOf(
    file: number,
    columns: readonly number[],
    stored: readonly (ChunkedData | undefined)[],
    length: number,
    mayEncode = false,
  ): TableData {
    const data = columns.map((column, i) => {
      const [{ name, type }, own, key] = [this.fields[column], stored[i], this.#keys[column]];
      if (key) return repeated(sliceArray(key.chunks[0], file, 1), length, mayEncode);
      if (!own || own.type.id === "null") return repeated(fromValues([null], type), length, false);
      if (mayEncode && own.type.id === "dictionary" && sameType(own.type.value, type)) return own;
      if (mayEncode && isLighterForm(own.type, type)) return own;
      try {
        return castTo(own, type);
      } catch (error) {
        const kind = kindOf(error);
        if (kind !== "invalid" && kind !== "type" && kind !== "unsupported") throw error;
        const fault = `its column ${JSON.stringify(name)} does not fit the data set's type, ${typeName(type)}`;
        throw new BroadheadError(kind, `Cannot read ${this.list.files[file].path}: ${fault}. ${messageOf(error)}`);
      }
    });
    return {
      fields: columns.map((column, i) => ({ ...this.fields[column], type: data[i].type })),
      columns: data,
      length,
    };
  }
}

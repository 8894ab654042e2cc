// The columns of a data set, and how the batches of each file become those.

import { fromValues } from "../../arrow/build.js";
import {
  type ArrayData,
  arrayData,
  type ChunkedData,
  chunked,
  oneChunk,
  sliceArray,
  sliceChunked,
  type TableData,
} from "../../arrow/data.js";
import { type DataType, type Field, isInteger, isString, sameType, typeName, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { callFunction } from "../../functions/index.js";
import { parentRows } from "../../primitives/expand.js";
import { gather } from "../../primitives/gather.js";
import { operation } from "../../primitives/routing/operation.js";
import { column, word } from "../../primitives/rows/row-expr.js";
import { isLighterForm, type Source } from "../source.js";
import type { FileList } from "./file-list.js";
import { placesOf } from "./unify.js";

const COST = { name: "read", like: "cast" };
/** From so many rows on, a partition's text is worth giving as a dictionary. */
const FEWEST_CODED_ROWS = 2 ** 16;

const castTo = (data: ChunkedData, targetType: DataType): ChunkedData =>
  sameType(data.type, targetType) ? data : (callFunction("cast", [data], { targetType }) as ChunkedData);

/** Each of the values, as many times as its count says. */
function repeated(values: ArrayData, counts: readonly number[], mayEncode: boolean): ChunkedData {
  const offsets = new Uint32Array(counts.length + 1);
  for (const [i, count] of counts.entries()) offsets[i + 1] = offsets[i] + count;
  const length = offsets[counts.length];
  return operation(COST, [oneChunk(arrayData(types.null, length, []))], () => {
    const places =
      counts.length > 1
        ? parentRows(arrayData(types.uint32, offsets.length, [DataBuffer.of(offsets)]), length)
        : undefined;
    if (!mayEncode || !isString(values.type) || length < FEWEST_CODED_ROWS || values.validity)
      return oneChunk(gather(values, places ? column(places) : word(0), length));
    const type: DataType = { id: "dictionary", index: types.int32, value: values.type, ordered: false };
    const codes = places?.buffers[0] ?? DataBuffer.filled(length * 4, 0);
    return oneChunk({ ...arrayData(type, length, [codes]), dictionary: values });
  });
}

/** Some rows of some files. */
export interface FileRows {
  /** The files' numbers, ascending. */
  readonly numbers: readonly number[];
  /** How many rows each has given. */
  readonly counts: readonly number[];
}

/** The value that a key has in each row's file. */
function keyIn({ numbers, counts }: FileRows, key: ChunkedData, mayEncode: boolean): ChunkedData {
  const [first] = numbers;
  const all = Array<number>(numbers[numbers.length - 1] - first + 1).fill(0);
  for (const [i, number] of numbers.entries()) all[number - first] = counts[i];
  return repeated(sliceArray(key.chunks[0], first, all.length), all, mayEncode);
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
   * These columns of some rows of files that are alike. `stored` has those that the files have. With `mayEncode`, a
   * column may be dictionary-encoded although its field is not.
   */
  batchOf(
    rows: FileRows,
    columns: readonly number[],
    stored: readonly (ChunkedData | undefined)[],
    mayEncode = false,
  ): TableData {
    const length = rows.counts.reduce((sum, count) => sum + count, 0);
    const data = columns.map((column, i) => {
      const [{ name, type }, own, key] = [this.fields[column], stored[i], this.#keys[column]];
      if (key) return keyIn(rows, key, mayEncode);
      if (!own || own.type.id === "null") return repeated(fromValues([null], type), [length], false);
      if (mayEncode && own.type.id === "dictionary" && sameType(own.type.value, type)) return own;
      if (mayEncode && isLighterForm(own.type, type)) return own;
      if (sameType(own.type, type)) return own;
      if (rows.numbers.length > 1) return this.#fileByFile(rows, column, own);
      try {
        return castTo(own, type);
      } catch (error) {
        const kind = kindOf(error);
        if (kind !== "invalid" && kind !== "type" && kind !== "unsupported") throw error;
        const fault = `its column ${JSON.stringify(name)} does not fit the data set's type, ${typeName(type)}`;
        throw new BroadheadError(
          kind,
          `Cannot read ${this.list.files[rows.numbers[0]].path}: ${fault}. ${messageOf(error)}`,
        );
      }
    });
    return {
      fields: columns.map((column, i) => ({ ...this.fields[column], type: data[i].type })),
      columns: data,
      length,
    };
  }

  /** Casts each file's rows apart, so that an error names the file. */
  #fileByFile({ numbers, counts }: FileRows, place: number, stored: ChunkedData): ChunkedData {
    let start = 0;
    const chunks = numbers.flatMap((number, i) => {
      start += counts[i];
      const own = sliceChunked(stored, start - counts[i], counts[i]);
      return this.batchOf({ numbers: [number], counts: [counts[i]] }, [place], [own]).columns[0].chunks;
    });
    return chunked(this.fields[place].type, chunks);
  }
}

import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { batchField, tableOfBatches } from "../arrow/batches.js";
import { type ArrayData, type ChunkedData, oneChunk, sliceArray, type TableData } from "../arrow/data.js";
import { childFields, type DataType, sameType, storageOf } from "../arrow/type.js";
import { buffersIn } from "../device/buffer.js";
import { watchInterrupts } from "../device/interrupt.js";
import { BroadheadError } from "../errors.js";
import { concatenate } from "../primitives/columns/concatenate.js";
import { validate } from "../primitives/columns/validate.js";
import { operation } from "../primitives/routing/operation.js";
import { fileError, fileLink } from "./link.js";
import {
  checkOptions,
  type FileFormat,
  FORMAT_NAMES,
  fromName,
  pathOf,
  unknownFormat,
  type WriteOptions,
  writeRules,
} from "./options.js";

/** `fill` writes a file beside the target, which takes its place only once it is whole and on disk. */
async function replaceFile(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  // A link keeps pointing to the file.
  const target = await realpath(path).catch(() => path);
  const old = await stat(target).catch(() => undefined);
  if (old && !old.isFile()) throw new BroadheadError("io", `Cannot write ${path}: it is a folder or a device.`);
  if (old) await access(target, constants.W_OK);
  const draft = join(dirname(target), `.broadhead-${randomBytes(8).toString("hex")}.tmp`);
  const file = await open(draft, "wx", old ? 0o600 : 0o666);
  try {
    await fill(draft);
    if (old) await file.chmod(old.mode);
    await file.sync();
    await rename(draft, target);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

const hasDictionary = (type: DataType): boolean =>
  storageOf(type).id === "dictionary" || childFields(type).some((child) => hasDictionary(child.type));

/**
 * Makes batches fit for pyarrow's writers, which trust offsets and indices. An Arrow file has one dictionary for each
 * column, which may only grow, so there each batch is joined to a row of the one before.
 */
function preparer(format: FileFormat): (data: TableData) => TableData {
  const carried: ArrayData[] = [];
  return (data) => {
    const prepare = (column: ChunkedData, i: number): ChunkedData => {
      column.chunks.forEach(validate);
      if (format !== "arrow" || column.length === 0 || !hasDictionary(column.type)) return column;
      const before = carried[i] ? [carried[i]] : [];
      const joined = concatenate(column.type, [...before, ...column.chunks]);
      if (carried[i] && !sameType(joined.type, column.type)) {
        const fault = `the column ${JSON.stringify(data.fields[i].name)} has more values than its indices reach`;
        throw new BroadheadError("capacity", `write: ${fault}. Cast it, or write an .arrows stream.`);
      }
      for (const buffer of buffersIn(joined)) buffer.retain();
      for (const buffer of buffersIn(before)) buffer.release();
      carried[i] = sliceArray(joined, 0, 1);
      return oneChunk(sliceArray(joined, before.length, column.length));
    };
    const columns = operation({ name: "write" }, [data], () => data.columns.map(prepare));
    return { ...data, columns, fields: data.fields.map((field, i) => ({ ...field, type: columns[i].type })) };
  };
}

/** `schema` gives the columns, in case there is no batch. Each batch must stay valid until the next is asked for. */
export async function writeBatches(
  given: string | URL,
  options: WriteOptions | undefined,
  schema: Pick<TableData, "fields" | "metadata">,
  batches: Iterable<TableData> | AsyncIterable<TableData>,
): Promise<void> {
  const path = pathOf("write", given);
  const named = fromName(path);
  // Other programs would take a .json file for one JSON value.
  const byName = named.extension === ".json" ? undefined : named.format;
  const format =
    options?.format ?? byName ?? (options?.partitionBy !== undefined && !named.format ? "parquet" : undefined);
  if (!format) throw unknownFormat(path);
  const checked = checkOptions("write", options ?? {}, writeRules(format), format);
  const partitionBy = checked.partitionBy === undefined ? undefined : [checked.partitionBy].flat();
  const separator = named.extension === ".tsv" ? "\t" : undefined;
  const settings = { separator, ...checked, format, codec: named.codec, partitionBy };
  const checkInterrupts = watchInterrupts();
  const fill = async (draft: string): Promise<void> => {
    const writer = await fileLink().openWriter(draft, settings);
    try {
      const prepare = preparer(format);
      let isFirst = true;
      for await (const batch of batches) {
        await writer.write(prepare(batch));
        isFirst = false;
        checkInterrupts();
      }
      if (isFirst) await writer.write(tableOfBatches(batchField(schema), []));
    } catch (error) {
      await writer.close(false).catch(() => undefined);
      throw error;
    }
    await writer.close(true);
  };
  // The writer of a data set makes its own draft.
  await (partitionBy ? fill(path) : replaceFile(path, fill)).catch((error) =>
    Promise.reject(fileError(`Cannot write ${path} as ${FORMAT_NAMES[format]}`, error)),
  );
}

// Reads all the files of a data set into memory.

import type { TableData } from "../../arrow/data.js";
import { type Examined, parquetReading, readWholeFile } from "../file.js";
import { Held } from "../held.js";
import type { ReadOptions } from "../options.js";
import { readParquet } from "../parquet/source.js";
import { Layout } from "./layout.js";
import { isText, type Members, misreadAsValues } from "./members.js";
import { type Opened, type Run, runsOf } from "./runs.js";
import { type FileSchema, unified } from "./unify.js";

/** Files are read together up to about so many rows, which then become one chunk. */
const ENOUGH_ROWS = 2 ** 22;

interface Contents extends FileSchema {
  readonly batches: readonly TableData[];
}

async function contentsOf(
  { first, parquet }: Run<Examined>,
  held: Held,
  progress: ReadOptions["progress"],
): Promise<Contents> {
  const batches: TableData[] = [];
  const reading = parquet
    ? readParquet({ ...parquet, reporter: () => parquet.reporter(progress) })
    : readWholeFile({ ...first, options: { ...first.options, progress } });
  for await (const batch of reading) {
    // A batch without rows only announces the columns.
    if (batches[0]?.length === 0) batches.pop();
    if (batches.length === 0 || batch.length > 0) batches.push(held.add(batch));
  }
  return { path: first.path, fields: batches[0].fields, isText: isText(first.format), batches };
}

async function open(members: Members, number: number): Promise<Opened<Examined>> {
  const file = members.open(number);
  return {
    member: file,
    size: file.size,
    parquet: file.format === "parquet" ? parquetReading(file, "whole") : undefined,
  };
}

/** Each batch is valid until the next is asked for. */
export async function* readDataSet(members: Members): AsyncGenerator<TableData> {
  const { numbers, list, name, options } = members;
  const runs: { readonly run: Run<Examined>; readonly held: Held }[] = [];
  const contents: Contents[] = [];
  try {
    using report = members.report(numbers);
    for await (const run of runsOf(numbers, (number) => open(members, number), ENOUGH_ROWS)) {
      const held = new Held();
      runs.push({ run, held });
      contents.push(await contentsOf(run, held, report.of(run.numbers)));
    }
    const layout = new Layout(list, unified(contents), name, options.columns);
    const columns = [...layout.fields.keys()];
    const { metadata } = contents[0].batches[0];
    for (const [i, { run, held: own }] of runs.entries()) {
      using held = own;
      const asText = contents[i].isText ? misreadAsValues(layout.fields, contents[i].fields) : [];
      const { fields, batches } =
        asText.length > 0
          ? await contentsOf({ ...run, first: members.open(run.numbers[0], asText) }, held, false)
          : contents[i];
      const places = layout.placesIn(fields, columns);
      for (const batch of batches) {
        const stored = places.map((place) => batch.columns[place]);
        const rows = { numbers: run.numbers, counts: run.rowsByFile ?? [batch.length] };
        yield held.add({ ...layout.batchOf(rows, columns, stored), metadata });
      }
    }
  } finally {
    for (const { held } of runs) held[Symbol.dispose]();
  }
}

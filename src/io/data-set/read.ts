// Reads all the files of a data set into memory.

import type { TableData } from "../../arrow/data.js";
import { type Examined, readWholeFile } from "../file.js";
import { Held } from "../held.js";
import type { ReadOptions } from "../options.js";
import { Layout } from "./layout.js";
import { isText, type Members, misreadAsValues } from "./members.js";
import { type FileSchema, unified } from "./unify.js";

interface Contents extends FileSchema {
  readonly batches: readonly TableData[];
}

async function contentsOf(file: Examined, held: Held, progress: ReadOptions["progress"]): Promise<Contents> {
  const batches: TableData[] = [];
  for await (const batch of readWholeFile({ ...file, options: { ...file.options, progress } })) {
    // A batch without rows only announces the columns.
    if (batches[0]?.length === 0) batches.pop();
    if (batches.length === 0 || batch.length > 0) batches.push(held.add(batch));
  }
  return { path: file.path, fields: batches[0].fields, isText: isText(file.format), batches };
}

/** Each batch is valid until the next is asked for. */
export async function* readDataSet(members: Members): AsyncGenerator<TableData> {
  const { numbers, list, name, options } = members;
  const helds = numbers.map(() => new Held());
  const contents: Contents[] = [];
  try {
    using report = members.report(numbers);
    for (const [i, number] of numbers.entries()) {
      contents.push(await contentsOf(await members.open(number), helds[i], report.of(number)));
    }
    const layout = new Layout(list, unified(contents), name, options.columns);
    const columns = [...layout.fields.keys()];
    const { metadata } = contents[0].batches[0];
    for (const [i, number] of numbers.entries()) {
      using held = helds[i];
      const asText = contents[i].isText ? misreadAsValues(layout.fields, contents[i].fields) : [];
      const { fields, batches } =
        asText.length > 0 ? await contentsOf(await members.open(number, asText), held, false) : contents[i];
      const places = layout.placesIn(fields, columns);
      for (const batch of batches) {
        const stored = places.map((place) => batch.columns[place]);
        yield held.add({ ...layout.batchOf(number, columns, stored, batch.length), metadata });
      }
    }
  } finally {
    for (const held of helds) held[Symbol.dispose]();
  }
}

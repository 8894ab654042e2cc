// The readers and writers of python-shim/broadhead/_files, in the terms of src/io.

import type { TableData } from "../arrow/data.js";
import { type Table, tableData, wrapTable } from "../frame/table.js";
import { type FileReader, type FileWriter, useFileLink } from "../io/link.js";
import type { FromPython } from "../io/options.js";
import { PythonError, type PythonSession } from "./session.js";

interface Reader {
  next(): Promise<[Table | null, number, number] | null>;
  close(): Promise<string[]>;
}

interface Writer {
  write(batch: Table): Promise<void>;
  close(complete: boolean): Promise<void>;
}

/** From now on, files are read and written by the Python that `session` starts, unless a Python has asked for them itself. */
export function linkFiles(session: () => Promise<PythonSession>): void {
  async function open<T>(
    name: "open_reader" | "open_writer",
    path: string,
    { opener, ...options }: FromPython,
  ): Promise<T> {
    return (await (opener
      ? opener(path, options)
      : (await session()).invoke("broadhead._files", name, path, options))) as T;
  }

  useFileLink({
    async openReader(path, { types, ...settings }): Promise<FileReader> {
      using given = types && wrapTable(types);
      const reader = await open<Reader>("open_reader", path, { ...settings, types: given } as FromPython);
      let last: Table | null = null;
      return {
        async next() {
          last?.dispose();
          const step = await reader.next();
          last = step?.[0] ?? null;
          return step
            ? { batch: last ? tableData(last) : undefined, bytesRead: step[1], bytesHeld: step[2] }
            : undefined;
        },
        close() {
          last?.dispose();
          return reader.close();
        },
      };
    },

    async openWriter(path, settings): Promise<FileWriter> {
      const writer = await open<Writer>("open_writer", path, settings);
      return {
        async write(batch: TableData) {
          using table = wrapTable(batch);
          await writer.write(table);
        },
        close: (complete) => writer.close(complete),
      };
    },

    exceptionOf: (error) =>
      error instanceof PythonError
        ? { type: error.type, said: error.message.slice(error.type.length + 2).trim() }
        : undefined,
  });
}

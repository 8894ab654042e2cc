// The two ways to read a file, a folder, a glob or a list of those.

import { basename } from "node:path";
import type { TableData } from "../arrow/data.js";
import { listFiles } from "./data-set/file-list.js";
import { Members } from "./data-set/members.js";
import { readDataSet } from "./data-set/read.js";
import { dataSetSource } from "./data-set/scan.js";
import { examined, fileSource, type Options, readWholeFile } from "./file.js";
import { fileError } from "./link.js";
import { checkOptions, READ_RULES } from "./options.js";
import type { Source, SourceAddress } from "./source.js";

type Paths = SourceAddress["paths"];

/** Undefined if the path is that of one file. */
function membersOf(caller: "read" | "scan", paths: Paths, given: Options): Members | undefined {
  const options = checkOptions(caller, given, READ_RULES);
  try {
    const list = listFiles(paths, options.types);
    return list.files[0].path === paths ? undefined : new Members(caller, paths, list, options);
  } catch (error) {
    throw fileError(`Cannot read ${(error as NodeJS.ErrnoException).path ?? paths}`, error);
  }
}

/** Each batch is valid until the next is asked for. */
export async function* readWhole(paths: Paths, options: Options): AsyncGenerator<TableData> {
  const members = membersOf("read", paths, options);
  yield* members ? readDataSet(members) : readWholeFile(examined("read", paths as string, options));
}

/** The source holds no descriptor between readings. */
export async function openSource(paths: Paths, given: Options): Promise<Source> {
  const members = membersOf("scan", paths, given);
  const source = members
    ? await dataSetSource(members)
    : { ...(await fileSource(examined("scan", paths as string, given))), name: basename(paths as string) };
  const { progress, showLine, opener, ...options } = given;
  return { ...source, address: { paths, options } };
}

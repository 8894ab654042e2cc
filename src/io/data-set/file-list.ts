// The files that a folder, a glob or a list names, with the values that their Hive partitions give them.

import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import type { TableData } from "../../arrow/data.js";
import { BroadheadError } from "../../errors.js";
import { type KeyTypes, partitionsOf } from "./partitions.js";

export interface ListedFile {
  readonly path: string;
  readonly size: number;
}

export interface FileList {
  /** A list keeps its order. The files of a folder or a glob are in the order of their names. */
  readonly files: readonly ListedFile[];
  /** A row for each file and a column for each partition key. A file that is named on its own has no keys. */
  readonly partitions: TableData;
}

const refusal = (source: string, why: string): BroadheadError =>
  new BroadheadError("io", `Cannot read ${source}: ${why}.`);

/** What writers leave beside the data, such as `_SUCCESS`, `_temporary` and `.part-0.crc`. A key may start with `_`. */
function isMarker(name: string): boolean {
  return name.startsWith(".") || (name.startsWith("_") && !name.includes("=")) || name.endsWith("_$folder$");
}

function checkedFile(path: string, status: Stats): ListedFile {
  if (!status.isFile()) throw refusal(path, "it is not a regular file");
  return { path, size: status.size };
}

/** Decides on an entry of a folder from the names that lead to it, its own being the last. */
type Filter = (names: readonly string[]) => { readonly asFile: boolean; readonly asFolder: boolean };

/** A folder that cannot be listed is an error, since passing over it would lose rows in silence. */
function walk(folder: string, filter: Filter, above: readonly string[] = []): ListedFile[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [path, names] = [join(folder, name), [...above, name]];
      const { asFile, asFolder } = filter(names);
      if (!asFile && !asFolder) return [];
      const status = statSync(path);
      if (status.isDirectory()) return asFolder ? walk(path, filter, names) : [];
      return asFile ? [checkedFile(path, status)] : [];
    });
}

function filesInFolder(folder: string): ListedFile[] {
  if (existsSync(join(folder, "_delta_log"))) {
    throw refusal(folder, "it is a Delta Lake table, whose files also hold deleted rows. Read it with a Delta reader");
  }
  return walk(folder, (names) => {
    const isData = !isMarker(names[names.length - 1]);
    return { asFile: isData, asFolder: isData };
  });
}

/** Undefined if the text is no glob. A folder that matches stands for its files. */
function filesMatching(pattern: string): ListedFile[] | undefined {
  const picomatch = createRequire(import.meta.url)("picomatch") as typeof import("picomatch");
  // The folders that exist are taken as they are spelled, since the working folder's name may have brackets in it.
  let base = dirname(pattern);
  while (!existsSync(base)) base = dirname(base);
  const glob = relative(base, pattern);
  if (!picomatch.scan(glob).isGlob) return undefined;
  const segments = glob.split("/");
  const matches = picomatch(glob);
  const depth = segments.includes("**") ? Number.POSITIVE_INFINITY : segments.length;
  // A marker is read only if the pattern spells out its first character.
  const allowed = new Set(segments.map((segment) => segment[0]));
  return walk(base, (names) => {
    const name = names[names.length - 1];
    if (isMarker(name) && !allowed.has(name[0])) return { asFile: false, asFolder: false };
    const isMatched = names.some((_, i) => matches(names.slice(0, i + 1).join("/")));
    return { asFile: isMatched, asFolder: isMatched || names.length < depth };
  });
}

/** A path that exists is never taken for a glob, whatever its characters. */
function filesOf(source: string): ListedFile[] {
  const matched = existsSync(source) ? undefined : filesMatching(source);
  if (matched?.length === 0) throw refusal(source, "no file matches it");
  if (matched) return matched;
  const status = statSync(source);
  if (!status.isDirectory()) return [checkedFile(source, status)];
  const files = filesInFolder(source);
  if (files.length === 0) throw refusal(source, "the folder has no data files");
  return files;
}

/** An error of the system's, such as that of a missing file, is thrown as it is. */
export function listFiles(sources: string | readonly string[], keyTypes?: KeyTypes): FileList {
  if (sources.length === 0 && typeof sources !== "string")
    throw new BroadheadError("invalid", "The list of files is empty.");
  const files = [sources].flat().flatMap(filesOf);
  const isOneFile = files[0].path === sources;
  return { files, partitions: partitionsOf(isOneFile ? [""] : files.map(({ path }) => path), keyTypes) };
}

// Polars names its files anew in each query. Those that have not changed keep their footers and their samples.

import { statSync } from "node:fs";
import { versionAt } from "../../io/file.js";
import type { FromPython } from "../../io/options.js";
import { openSource } from "../../io/read.js";
import type { Source } from "../../io/source.js";

const MOST_FILES = 64;
/** Some file systems keep times this coarsely, so a newer file could change again and keep its times. */
const SETTLED_MS = 2000;

/** By path, in the order of their last use. */
const known = new Map<string, { readonly version: string; readonly source: Source }>();

export async function parquetAt(path: string, opener: FromPython["opener"]): Promise<Source> {
  const version = versionAt(path);
  const status = statSync(path, { throwIfNoEntry: false });
  const isSettled = status && Date.now() - status.ctimeMs > SETTLED_MS;
  const before = known.get(path);
  known.delete(path);
  const source =
    before?.version === version
      ? before.source
      : await openSource(path, { format: "parquet", progress: false, opener });
  // A source that pyarrow helps to read belongs to the Python process that has asked.
  if (isSettled && !source.sharesBuffers) known.set(path, { version, source });
  if (known.size > MOST_FILES) known.delete(known.keys().next().value as string);
  return source;
}

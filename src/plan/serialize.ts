// A plan as bytes, for another process. Users store these in pickles, so a change to the nodes or terms that the verbs
// build needs a new version here, and a migration from the older ones.

import { deserialize, serialize } from "node:v8";
import { type ChunkedData, isScalar, oneChunk, type ScalarData, scalarOf } from "../arrow/data.js";
import { type Metadata, sameType, typeName } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { UserFunction } from "../functions/polars/user.js";
import type { Source, SourceAddress } from "../io/source.js";
import { copied } from "./copy.js";
import type { PlanNode } from "./node.js";
import { nodesIn } from "./walk.js";

/** Version 2 only adds kinds of nodes and optional members, so a plan of version 1 is read as it is. */
const VERSION = 2;

export interface SavedPlan {
  readonly bytes: Uint8Array;
  /** The Arrow data that it refers to. A scalar is a column of one row. */
  readonly data: readonly ChunkedData[];
}

type SavedSource = Pick<Source, "fields"> & { readonly address: SourceAddress };

interface Contents {
  readonly version: number;
  readonly root: PlanNode;
  readonly metadata?: Metadata;
  /** The objects of `root` that stand for sources, and for each item of the data. */
  readonly sources: readonly SavedSource[];
  readonly data: readonly { readonly isScalar: boolean }[];
}

export function savePlan(root: PlanNode, metadata?: Metadata): SavedPlan {
  const nodes = [...nodesIn([root])];
  const known = new Set<object>(nodes.flatMap((node) => (node.kind === "scan" ? node.source : [])));
  const [sources, places, data]: [SavedSource[], Contents["data"][number][], ChunkedData[]] = [[], [], []];
  const copy = copied(root, (item) => {
    if (item instanceof UserFunction)
      throw new BroadheadError(
        "unsupported",
        "A query that calls a function of your own cannot be saved. collect() it first.",
      );
    if (known.has(item)) {
      const { address, fields, name } = item as Source;
      if (address) return sources[sources.push({ address, fields }) - 1];
      throw new BroadheadError(
        "unsupported",
        `A query over ${name} cannot be saved, since only files can be read again. collect() it first.`,
      );
    }
    if (!("type" in item && ("chunks" in item || "scalar" in item))) return undefined;
    const datum = item as ChunkedData | ScalarData;
    data.push(isScalar(datum) ? oneChunk(datum.scalar) : datum);
    return places[places.push({ isScalar: isScalar(datum) }) - 1];
  });
  return { bytes: serialize({ version: VERSION, root: copy, metadata, sources, data: places } as Contents), data };
}

/** `open` opens a source again. Its columns must be what they were. */
export async function loadPlan(
  saved: SavedPlan,
  open: (address: SourceAddress) => Promise<Source>,
): Promise<Pick<Contents, "root" | "metadata">> {
  const { version, root, metadata, sources, data }: Contents = deserialize(saved.bytes);
  if (version > VERSION)
    throw new BroadheadError("unsupported", "This query was saved by a later release of Broadhead.");
  const replacements = new Map<object, unknown>();
  for (const [i, place] of data.entries()) {
    const column = saved.data[i];
    replacements.set(
      place,
      place.isScalar ? scalarOf(column.chunks.find(({ length }) => length > 0) as ScalarData["scalar"]) : column,
    );
  }
  for (const before of sources) {
    const source = await open(before.address);
    const changed = before.fields.find(
      ({ name, type }, i) => source.fields[i]?.name !== name || !sameType(source.fields[i].type, type),
    );
    if (changed) {
      const column = `${JSON.stringify(changed.name)} (${typeName(changed.type)})`;
      throw new BroadheadError(
        "io",
        `${source.name} has changed since the query was saved: it no longer has the column ${column} in its place.`,
      );
    }
    replacements.set(before, source);
  }
  return { root: copied(root, (item) => replacements.get(item)) as PlanNode, metadata };
}

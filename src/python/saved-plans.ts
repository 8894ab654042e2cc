// What a pickled Stream holds: its plan as bytes, and the columns that the plan refers to.

import { Column, columnData, wrapColumn } from "../frame/column.js";
import { writtenPlan } from "../frame/compute.js";
import { QUERY } from "../frame/frame.js";
import { kept } from "../frame/operands.js";
import { Query } from "../frame/query.js";
import { Stream } from "../frame/stream.js";
import type { FromPython } from "../io/options.js";
import { openSource } from "../io/read.js";
import { loadPlan, savePlan } from "../plan/serialize.js";
import { asList, malformed } from "./channel.js";

/** The caller disposes of the columns. */
export function saveStream(stream: unknown): [Uint8Array, Column[]] {
  if (!(stream instanceof Stream)) throw malformed("it names no stream");
  const { bytes, data } = savePlan(writtenPlan(stream[QUERY]), stream[QUERY].metadata);
  return [bytes, data.map((column) => wrapColumn(column))];
}

export async function loadStream(bytes: unknown, columns: unknown, fromPython: FromPython): Promise<Stream> {
  const given = asList(columns, "a plan's columns");
  if (!(bytes instanceof Uint8Array) || !given.every((column) => column instanceof Column))
    throw malformed("it holds no saved plan");
  const saved = { bytes, data: kept(given.map(columnData)) };
  const { root, metadata } = await loadPlan(saved, ({ paths, options }) =>
    openSource(paths, { ...options, ...fromPython }),
  );
  return new Stream(new Query(root, [], metadata, true));
}

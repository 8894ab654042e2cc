// Runs a query that broadhead.polars has translated from Polars' plan. It comes whole in one request, as steps, terms and
// values, and all of it is checked before any of it runs.

import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { Query } from "../../frame/query.js";
import { Stream } from "../../frame/stream.js";
import type { Table } from "../../frame/table.js";
import type { FromPython } from "../../io/options.js";
import type { Source } from "../../io/source.js";
import type { PlanNode } from "../../plan/node.js";
import { asList, type Message } from "../channel.js";
import { parquetAt } from "./files.js";
import { nodeOf, type Parts, type Step } from "./steps.js";
import { type TermWire, termReader } from "./terms.js";

async function planOf(request: Message, values: readonly unknown[], opener: FromPython["opener"]): Promise<PlanNode> {
  const steps = asList(request.steps, "steps") as Step[];
  const terms = asList(request.terms, "terms") as TermWire[];
  const files = new Map<string, Source>();
  for (const step of steps) {
    if (step.kind !== "parquet" || files.has(step.path)) continue;
    files.set(step.path, await parquetAt(step.path, opener));
  }
  const parts: Parts = { values, files, termsOver: (columns) => termReader(terms, values, columns) };
  const nodes: PlanNode[] = [];
  for (const step of steps) {
    const inputs = step.inputs.map((place) => nodes[place]);
    nodes.push(nodeOf(step, inputs, parts));
  }
  return nodes[nodes.length - 1];
}

/** The rows, or if the plan cannot be built the reason, so that Python can leave the query to Polars. */
export async function runTranslated(request: Message, decode: (wire: unknown) => unknown): Promise<Table | string> {
  const values = asList(decode(request.values), "values");
  const opener = decode(request.opener) as FromPython["opener"];
  let root: PlanNode;
  try {
    root = await planOf(request, values, opener);
  } catch (error) {
    if (!(error instanceof BroadheadError) || kindOf(error) === "interrupted") throw error;
    return messageOf(error);
  }
  return new Stream(new Query(root, [], undefined, true)).collect();
}

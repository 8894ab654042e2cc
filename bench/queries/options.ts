// The command line of `npm run bench -- tpch` and `npm run bench -- events`.

import { parseArgs } from "node:util";
import { gpuName } from "#src/device/select.js";
import { messageOf } from "#src/errors.js";
import { refuse } from "../command.js";
import type { EngineName } from "./protocol.js";
import { MODES, type Mode } from "./tables.js";
import type { Workload } from "./workloads.js";

const USAGE = `npm run bench -- tpch|events [options]
  --scale N         the scale factor (default: that of the files in --data, or else 1)
  --data FOLDER     the Parquet files, made there if it does not exist (default: in Broadhead's cache folder)
  --device NAME     auto, cpu, gpu, cuda or metal (default: BROADHEAD_DEVICE, or else auto)
  --queries A,B     numbers or ranges, such as 1,6,17-22 (default: all)
  --modes A,B       memory, files (default: both)
  --engines A,B     duckdb, polars, broadhead, polars-on-broadhead (default: the first three). The last is Polars' SQL
                    through broadhead.polars.Engine. DuckDB gives the right answers in any case.
  --repeats N       warm runs of each query after the first (default 5)
  --memory-limit N  Broadhead's BROADHEAD_HOST_MEMORY, such as 4GB, 500MB or a number of bytes
  --time-limit S    stops each engine after so many seconds in a mode, and reports what it had finished
  --keep-cache      uses your compile cache, so a first run may find kernels that an earlier one compiled
  --out FOLDER      for the run's .json and .md (default build/bench)
  --publish NAME    also keeps the run in docs/benchmarks/, and rewrites docs/benchmarks.md
  --from FILE       takes an earlier .json in place of a run`;

const ENGINE_NAMES = ["duckdb", "polars", "broadhead", "polars-on-broadhead"] as const;
const DEVICES = ["auto", "cpu", "gpu", "cuda", "metal"] as const;

export interface Options {
  readonly scale?: number;
  readonly data?: string;
  readonly device: string;
  readonly queries: readonly number[];
  readonly modes: readonly Mode[];
  readonly engines: readonly EngineName[];
  readonly repeats: number;
  readonly memoryLimit?: number;
  readonly timeLimit?: number;
  readonly keepCache: boolean;
  readonly out: string;
  readonly publish?: string;
  readonly from?: string;
}

function choice<Name extends string>(flag: string, text: string, known: readonly Name[]): Name {
  const found = known.find((name) => name === text);
  if (!found) throw new Error(`--${flag} takes ${known.join(", ")}, not "${text}".`);
  return found;
}

function choices<Name extends string>(flag: string, text: string | undefined, known: readonly Name[]): Name[] {
  return [...new Set(text?.split(",").map((each) => choice(flag, each, known)) ?? known)];
}

function positive(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new Error(`--${flag} takes a number above 0, not "${text}".`);
}

function bytesOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const bytes = Math.round(Number(text.replace(/GB$/i, "e9").replace(/MB$/i, "e6")));
  if (Number.isFinite(bytes) && bytes > 0) return bytes;
  throw new Error(`--memory-limit takes a size such as 4GB, 500MB or a number of bytes, not "${text}".`);
}

function queriesOf(text: string, { queries }: Workload): number[] {
  const ranges = text.split(",").map((part) => {
    const [first, last = first] = /^\d+(-\d+)?$/.test(part) ? part.split("-").map(Number) : [];
    if (queries.has(first) && queries.has(last) && first <= last) return [first, last];
    throw new Error(`--queries takes numbers or ranges from 1 to ${queries.size}, not "${part}".`);
  });
  return [...queries.keys()].filter((query) => ranges.some(([first, last]) => first <= query && query <= last));
}

function parse(args: string[], workload: Workload): Options {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    args,
    options: {
      scale: text,
      data: text,
      device: { ...text, default: process.env.BROADHEAD_DEVICE || "auto" },
      queries: { ...text, default: `1-${workload.queries.size}` },
      modes: text,
      engines: { ...text, default: "duckdb,polars,broadhead" },
      repeats: { ...text, default: "5" },
      "memory-limit": text,
      "time-limit": text,
      "keep-cache": { type: "boolean", default: false },
      out: { ...text, default: "build/bench" },
      publish: text,
      from: text,
      help: { type: "boolean" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (!/^\d+$/.test(values.repeats)) throw new Error(`--repeats takes a whole number, not "${values.repeats}".`);
  const device = choice("device", values.device, DEVICES);
  return {
    scale: positive("scale", values.scale),
    data: values.data,
    device: device === "gpu" ? gpuName() : device,
    queries: queriesOf(values.queries, workload),
    modes: choices("modes", values.modes, MODES),
    engines: choices("engines", values.engines, ENGINE_NAMES),
    repeats: Number(values.repeats),
    memoryLimit: bytesOf(values["memory-limit"]),
    timeLimit: positive("time-limit", values["time-limit"]),
    keepCache: values["keep-cache"],
    out: values.out,
    publish: values.publish,
    from: values.from,
  };
}

export function readOptions(args: string[], workload: Workload): Options {
  try {
    return parse(args, workload);
  } catch (error) {
    return refuse(`${messageOf(error)}\n${USAGE}`);
  }
}

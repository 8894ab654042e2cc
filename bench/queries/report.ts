// Turns the JSON of a run of whole queries into tables.

import type { Circumstances } from "../command.js";
import { count, figure, geometricMean, median, ratioCell, type TableColumn, tableOf, times } from "../format.js";
import type { EngineRun } from "./measure.js";
import { ENGINES, type EngineName, usesBroadhead } from "./protocol.js";
import { MODES, type Mode } from "./tables.js";
import { WORKLOADS, type WorkloadName } from "./workloads.js";

export interface QueriesReport extends Circumstances {
  readonly benchmark: WorkloadName;
  readonly version: 1;
  readonly scale: number;
  readonly tableBytes: number;
  /** Broadhead's BROADHEAD_DEVICE. */
  readonly device: string;
  readonly queries: readonly number[];
  readonly repeats: number;
  /** False until the last engine has finished. */
  finished: boolean;
  readonly runs: EngineRun[];
}

const PHASES = ["first", "warm"] as const;
type Phase = (typeof PHASES)[number];

const MODE_TITLES: Record<Mode, string> = { memory: "In memory", files: "From the files" };
const PHASE_TITLES: Record<Phase, string> = { first: "First run", warm: "Warm" };

const isOurs = (run: EngineRun): boolean => run.engine === "broadhead";
const labelOf = (run: EngineRun): string => `${ENGINES[run.engine]}, ${MODE_TITLES[run.mode].toLowerCase()}`;
const megabytes = (bytes: number): string => count(Math.round(bytes / 1e6));

/** A query that failed in either phase has no time in both. */
function timeOf(run: EngineRun | undefined, query: number, phase: Phase): number | undefined {
  const timing = run?.queries[query];
  if (!timing || timing.failure) return undefined;
  return phase === "first" ? timing.firstMs : timing.warmMs && median(timing.warmMs);
}

/** NaN unless every query has a time. */
const totalOf = (run: EngineRun | undefined, queries: readonly number[], phase: Phase): number =>
  queries.reduce((sum, query) => sum + (timeOf(run, query, phase) ?? Number.NaN), 0);

/** The faster peer's time over Broadhead's, among the runs of one mode. It needs a time from every engine. */
function ratioOf(runs: readonly EngineRun[], query: number, phase: Phase): number | undefined {
  const ours = timeOf(runs.find(isOurs), query, phase);
  const peers = runs.filter((run) => !usesBroadhead(run.engine)).map((run) => timeOf(run, query, phase) ?? Number.NaN);
  const ratio = Math.min(...peers) / (ours ?? Number.NaN);
  return Number.isFinite(ratio) ? ratio : undefined;
}

function summary(runs: readonly EngineRun[], queries: readonly number[], phase: Phase): string[] {
  const rated = queries.flatMap((query) => {
    const ratio = ratioOf(runs, query, phase);
    return ratio === undefined ? [] : [{ query, ratio }];
  });
  if (rated.length === 0) return [];
  const ratios = rated.map(({ ratio }) => ratio);
  const worst = rated[ratios.indexOf(Math.min(...ratios))];
  const left = queries.length - rated.length;
  return [
    `- ${PHASE_TITLES[phase]}, against the faster peer of each query: geometric mean ${times(geometricMean(ratios))}, ` +
      `worst ${times(worst.ratio)} (Q${worst.query}), slower in ${ratios.filter((ratio) => ratio < 1).length} of ` +
      `${ratios.length}.${left > 0 ? ` This leaves out ${left} that failed or did not finish.` : ""}`,
  ];
}

/** Polars' plan on Broadhead's kernels, against Broadhead's own verbs and against Polars itself. */
function translatedSummary(runs: readonly EngineRun[], queries: readonly number[], phase: Phase): string[] {
  const totalFor = (name: EngineName): number =>
    totalOf(
      runs.find(({ engine }) => engine === name),
      queries,
      phase,
    );
  const translated = totalFor("polars-on-broadhead");
  const parts = [
    [translated / totalFor("broadhead"), "the time of Broadhead's verbs"] as const,
    [totalFor("polars") / translated, "the speed of Polars"] as const,
  ].flatMap(([ratio, words]) => (Number.isNaN(ratio) ? [] : `${times(ratio)} ${words}`));
  return parts.length > 0 ? [`- ${PHASE_TITLES[phase]}, Polars on Broadhead, in total: ${parts.join(", and ")}.`] : [];
}

function queryColumns(runs: readonly EngineRun[], phase: Phase): TableColumn<number>[] {
  const cell = (run: EngineRun, query: number): string => {
    const ms = timeOf(run, query, phase);
    return ms !== undefined ? figure(ms) : run.queries[query]?.failure ? "failed" : "";
  };
  return [
    ...runs.map((run): TableColumn<number> => [`${ENGINES[run.engine]}, ${phase}`, (query) => cell(run, query)]),
    ["Ratio", (query) => ratioCell(ratioOf(runs, query, phase))],
  ];
}

function engineColumns({ queries, tableBytes }: QueriesReport, phases: readonly Phase[]): TableColumn<EngineRun>[] {
  const total = (run: EngineRun, phase: Phase): string => {
    const sum = totalOf(run, queries, phase);
    return Number.isNaN(sum) ? "" : figure(sum);
  };
  return [
    ["Engine", (run) => ENGINES[run.engine]],
    ["Opening the tables", ({ openMs }) => (openMs === undefined ? "" : figure(openMs))],
    ...phases.map((phase): TableColumn<EngineRun> => [`All queries, ${phase}`, (run) => total(run, phase)]),
    ["Peak resident MB", ({ peakBytes }) => (peakBytes ? megabytes(peakBytes) : "")],
    ["Of the tables' size", ({ peakBytes }) => (peakBytes ? times(peakBytes / tableBytes) : "")],
  ];
}

function section(report: QueriesReport, mode: Mode): string[] {
  const runs = report.runs.filter((run) => run.mode === mode).sort((a, b) => Number(isOurs(b)) - Number(isOurs(a)));
  if (runs.length === 0) return [];
  const phases = report.repeats > 0 ? PHASES : PHASES.slice(0, 1);
  const perQuery = phases.flatMap((phase) => queryColumns(runs, phase));
  return [
    `### ${MODE_TITLES[mode]}`,
    tableOf<number>([["Query", (query) => `Q${query}`], ...perQuery], report.queries),
    [summary, translatedSummary].flatMap((of) => phases.flatMap((phase) => of(runs, report.queries, phase))).join("\n"),
    tableOf(engineColumns(report, phases), runs),
  ];
}

/** A line for each query that threw or that Broadhead answered wrongly, and for each engine that could not start. */
export function failuresOf({ runs }: QueriesReport): string[] {
  return runs.flatMap((run) => [
    ...(run.failure ? [`${labelOf(run)}: ${run.failure}`] : []),
    ...Object.entries(run.queries).flatMap(([query, { failure }]) =>
      failure ? [`${labelOf(run)}, Q${query}: ${failure}`] : [],
    ),
  ]);
}

export const isComplete = ({ finished, runs }: QueriesReport): boolean =>
  finished && !runs.some((run) => run.outOfTime);

function notesOn(run: EngineRun): string[] {
  const differing = Object.keys(run.queries).filter((query) => run.queries[Number(query)].difference);
  return [
    ...(run.outOfTime ? [`${labelOf(run)}, was stopped at the time limit.`] : []),
    ...(differing.length > 0 ? [`${labelOf(run)}, differs from DuckDB's answer in Q${differing.join(", Q")}.`] : []),
  ];
}

export function titleOf(report: QueriesReport): string {
  const machine = report.runs.find(({ gpu }) => gpu)?.gpu ?? `CPU, ${report.cores} cores`;
  return `${WORKLOADS[report.benchmark].title} at scale factor ${report.scale}: ${machine}`;
}

export function markdown(report: QueriesReport): string {
  const gpu = report.runs.find(({ gpu }) => gpu)?.gpu;
  const versions = new Set(report.runs.flatMap((run) => (run.version ? `${ENGINES[run.engine]} ${run.version}` : [])));
  const facts = [
    WORKLOADS[report.benchmark].origin,
    `Scale factor ${report.scale}, ${megabytes(report.tableBytes)} MB of tables`,
    `${report.cpu}, ${report.cores} cores`,
    gpu,
    [...versions].join(", "),
    `${report.date}, \`${report.command}\``,
    "Times are in milliseconds",
  ];
  const parts = [
    `${facts.filter(Boolean).join(". ")}.`,
    ...MODES.flatMap((mode) => section(report, mode)),
    report.runs.flatMap(notesOn).join("\n"),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

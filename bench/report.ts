// Turns the JSON of a run into tables and a chart.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findings, speedup } from "./findings.js";
import { count, figure, ratioCell, type TableColumn, tableOf, times } from "./format.js";
import type { CrossingRow, MeasuredRow, NotebookRow, Report, Row } from "./results.js";

type Column = TableColumn<MeasuredRow>;

const isMeasured = (row: Row): row is MeasuredRow => Boolean(row.ms);

/** The rows of one device and size. */
export function sections(report: Report): [title: string, rows: MeasuredRow[]][] {
  const found = new Map<string, MeasuredRow[]>();
  for (const row of report.results.filter(isMeasured)) {
    const title = `${row.device}, ${count(row.rows)} rows`;
    found.set(title, [...(found.get(title) ?? []), row]);
  }
  return [...found];
}

/** `copyGBs` is the GPU's copy rate, and is given only for rows that ran on it. */
function columns(report: Report, copyGBs: number | undefined): Column[] {
  const ratio = (heading: string, gpu: boolean): Column => [heading, (row) => ratioCell(speedup(report, row, gpu))];
  const peers = Object.entries(report.peers).filter(([, { gpu }]) => copyGBs || !gpu);
  const peerTime = (name: string, row: Row): string => {
    if (name in row.peers) return figure(row.peers[name]);
    const estimate = row.estimates?.[name];
    return estimate === undefined ? "" : `(${count(Number(estimate.toPrecision(2)))})`;
  };
  const gpuColumns: Column[] = copyGBs
    ? [
        ["First touch", (row) => figure(row.firstMs)],
        ["Of copy", (row) => (row.bytes ? `${Math.round(row.bytes / row.ms / 1e4 / copyGBs)}%` : "")],
      ]
    : [];
  return [
    ["Case", (row) => row.case],
    ["Broadhead", (row) => figure(row.ms)],
    ...gpuColumns,
    ["Scratch MB", (row) => (row.scratchBytes === undefined ? "" : count(Math.round(row.scratchBytes / 1e6)))],
    ...peers.map(([name]): Column => [name, (row) => peerTime(name, row)]),
    ratio("vs CPU", false),
    ...(peers.some(([, { gpu }]) => gpu) ? [ratio("vs GPU", true)] : []),
  ];
}

const CROSSING_COLUMNS: TableColumn<CrossingRow>[] = [
  ["Case", (row) => row.case],
  ["Link", (row) => row.link],
  ["Time", (row) => figure(row.ms)],
  ["Baseline", (row) => row.baseline],
  ["Its time", (row) => figure(row.baselineMs)],
  ["Share of its time", (row) => times(row.ms / row.baselineMs)],
];

const NOTEBOOK_COLUMNS: TableColumn<NotebookRow>[] = [
  ["Case", (row) => row.case],
  ["Broadhead", (row) => figure(row.broadhead)],
  ["ipykernel", (row) => (row.ipykernel ? figure(row.ipykernel) : "")],
  ["Share of ipykernel's time", (row) => (row.ipykernel ? times(row.broadhead / row.ipykernel) : "")],
];

/** With `brief`, only the largest size gets its tables. */
export function markdown(report: Report, brief = false): string {
  const largest = Math.max(...report.results.map(({ rows }) => rows));
  const peers = Object.entries(report.peers).map(([name, { version }]) => `${name} ${version}`);
  const gpu = report.gpu ? ` ${report.gpu.name}, which copies ${figure(report.gpu.copyGBs)} GB/s.` : "";
  const machine = `${report.cpu}, ${report.cores} cores.${gpu} ${peers.join(", ")}. ${report.date}, \`${report.command}\`.`;
  const parts = sections(report).map(([title, rows]) => {
    const chosen = columns(report, rows[0].device === "cpu" ? undefined : report.gpu?.copyGBs);
    const table = brief && rows[0].rows < largest ? "" : `\n\n${tableOf(chosen, rows)}`;
    return `### ${title}\n\n${findings(report, rows).join("\n")}${table}`;
  });
  if (report.notebook) parts.push(`### The notebook\n\n${tableOf(NOTEBOOK_COLUMNS, report.notebook)}`);
  if (report.crossing) parts.push(`### Crossing to Python\n\n${tableOf(CROSSING_COLUMNS, report.crossing)}`);
  return `${[machine, ...parts].join("\n\n")}\n`;
}

/** For the largest size: a bar for each case on a log scale, from parity with the fastest CPU peer. */
export function chart(report: Report): string {
  const [title, all] = sections(report).reduce((best, next) => (next[1][0].rows > best[1][0].rows ? next : best));
  const rows = all.filter((row) => speedup(report, row, false) ?? speedup(report, row, true));
  const bars = rows.map((row) => [
    speedup(report, row, false),
    row.device === "cpu" ? undefined : speedup(report, row, true),
  ]);
  const logs = bars.flat().flatMap((ratio) => (ratio ? Math.log10(ratio) : []));
  const [low, high] = [Math.floor(Math.min(-0.1, ...logs)), Math.ceil(Math.max(0.1, ...logs))];
  const [left, width, top, step] = [270, 480, 62, 18];
  const x = (ratio: number): number => Math.round(left + ((Math.log10(ratio) - low) / (high - low)) * width);
  const bottom = top + rows.length * step;
  const text = (at: number, y: number, words: string, anchor: string): string =>
    `<text x="${at}" y="${y}" text-anchor="${anchor}">${words}</text>`;
  const grid = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)).map(
    (ratio) =>
      `<path d="M${x(ratio)} ${top - 4}V${bottom}" stroke="${ratio === 1 ? "#333" : "#ddd"}"/>${text(x(ratio), top - 9, `${ratio}x`, "middle")}`,
  );
  const marks = bars.map(([cpu, gpu], i) => {
    const y = top + i * step + step / 2;
    const bar = cpu
      ? `<path d="M${x(1)} ${y}H${x(cpu)}" stroke-width="12" stroke="${cpu < 1 ? "#d55e00" : "#0072b2"}"/>`
      : "";
    const dot = gpu
      ? `<circle cx="${x(gpu)}" cy="${y}" r="4" fill="${gpu < 1 ? "#d55e00" : "#fff"}" stroke="#000"/>`
      : "";
    return text(left - 8, y + 4, rows[i].case, "end") + bar + dot + text(left + width + 58, y + 4, times(cpu), "end");
  });
  const legend = `Bars: against the fastest CPU peer.${bars.some(([, gpu]) => gpu) ? " Dots: against the fastest GPU peer." : ""} Losses are orange.`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 ${bottom + 10}" font-family="sans-serif" font-size="12">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="10" y="18" font-size="14" font-weight="bold">Times faster: Broadhead on ${title}</text>`,
    text(10, 35, legend, "start"),
    ...grid,
    ...marks,
    "</svg>\n",
  ].join("\n");
}

export function writeReport(report: Report, folder: string): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.json"), `${JSON.stringify(report)}\n`);
  writeFileSync(join(folder, "results.md"), markdown(report));
  if (sections(report).length > 0) writeFileSync(join(folder, "results.svg"), chart(report));
}

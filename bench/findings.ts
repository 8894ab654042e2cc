// What the rows of one device and size add up to, in sentences.

import { figure, geometricMean, median, times } from "./format.js";
import type { MeasuredRow, Report, Row } from "./results.js";

interface Ranked {
  readonly name: string;
  readonly ratio: number;
}

/** How many times faster Broadhead is than the fastest GPU peer, or CPU peer, that ran. */
export function speedup(report: Report, row: Row, gpu: boolean): number | undefined {
  const rivals = Object.entries(row.peers).filter(([name]) => report.peers[name].gpu === gpu);
  return rivals.length > 0 && row.ms ? Math.min(...rivals.map(([, ms]) => ms)) / row.ms : undefined;
}

function summary(report: Report, rows: readonly MeasuredRow[], gpu: boolean): string[] {
  const ratios = rows.flatMap((row) => speedup(report, row, gpu) ?? []);
  if (ratios.length === 0) return [];
  const losses = ratios.filter((ratio) => ratio < 1).length;
  const against = `Against the fastest ${gpu ? "GPU" : "CPU"} peer of each case`;
  return [
    `${against}: geometric mean ${times(geometricMean(ratios))}, worst ${times(Math.min(...ratios))}, slower in ${losses} of ${ratios.length}.`,
  ];
}

function uploadRate(rows: readonly MeasuredRow[]): string[] {
  const uploads = rows.filter((row) => row.bytesUploaded > 1e8 && row.firstMs > row.ms);
  const rates = uploads.map((row) => row.bytesUploaded / (row.firstMs - row.ms) / 1e6);
  const again = rows.filter((row) => row.bytesUploadedAgain > 1e6).length;
  return rates.length > 0
    ? [`The median upload ran at ${figure(median(rates))} GB/s, and ${again} cases repeated one.`]
    : [];
}

/** Broadhead's time for the same case on another device, or at another size, or NaN if there is none. */
function timeOf(report: Report, row: Row, changed: Partial<Row>): number {
  const { device, rows } = { ...row, ...changed };
  return (
    report.results.find((other) => other.case === row.case && other.device === device && other.rows === rows)?.ms ??
    Number.NaN
  );
}

/** The rows that have a ratio, the highest first. */
function ranked(rows: readonly MeasuredRow[], ratioOf: (row: MeasuredRow) => number): Ranked[] {
  const ratios = rows.map((row) => ({ name: row.case, ratio: ratioOf(row) }));
  return ratios.filter(({ ratio }) => ratio > 0 && ratio < Number.POSITIVE_INFINITY).sort((a, b) => b.ratio - a.ratio);
}

const highest = ([{ name, ratio }]: Ranked[]): string => `${times(ratio)} (${name})`;

function routing(report: Report, rows: readonly MeasuredRow[]): string[] {
  const devices = [...new Set(report.results.map((row) => row.device))].filter((device) => device !== "auto");
  if (rows[0].device !== "auto" || devices.length < 2) return [];
  const found = ranked(rows, (row) => row.ms / Math.min(...devices.map((device) => timeOf(report, row, { device }))));
  const close = found.filter(({ ratio }) => ratio <= 1.1).length;
  return found.length > 0
    ? [`Within 10% of the faster device in ${close} of ${found.length}; at worst ${highest(found)}.`]
    : [];
}

function scaling(report: Report, rows: readonly MeasuredRow[]): string[] {
  const found = ranked(rows, (row) => row.ms / timeOf(report, row, { rows: row.rows / 10 }));
  const steep = found.filter(({ ratio }) => ratio > 12).length;
  return found.length > 0
    ? [`Against a tenth of the rows, ${steep} of ${found.length} take over 12x the time; at most ${highest(found)}.`]
    : [];
}

function smallCalls(rows: readonly MeasuredRow[]): string[] {
  const found = rows[0].rows <= 1000 ? ranked(rows, (row) => row.ms / row.peers.pyarrow) : [];
  const slow = found.filter(({ ratio }) => ratio > 3).length;
  return found.length > 0 ? [`${slow} of ${found.length} take over 3x pyarrow's time; at most ${highest(found)}.`] : [];
}

export function findings(report: Report, rows: readonly MeasuredRow[]): string[] {
  return [
    ...summary(report, rows, false),
    ...summary(report, rows[0].device === "cpu" ? [] : rows, true),
    ...uploadRate(rows),
    ...routing(report, rows),
    ...scaling(report, rows),
    ...smallCalls(rows),
  ];
}

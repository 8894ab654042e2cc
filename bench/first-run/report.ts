// Turns the JSON of a first-run benchmark into a table.

import type { Circumstances } from "../command.js";
import { figure, geometricMean, median, ratioCell, tableOf, times } from "../format.js";

export interface FirstRun {
  readonly name: string;
  /** The milliseconds in each new process. */
  readonly broadhead: number[];
  readonly polars: number[];
  /** The most kernels that any of those processes waited for a compiler to make, reading the table included. */
  compiles: number;
  /** How the answer differs from Polars'. */
  difference?: string;
}

export interface FirstRunReport extends Circumstances {
  readonly benchmark: "first-run";
  readonly version: 1;
  readonly polars?: string;
  readonly runs: readonly FirstRun[];
}

/** Nobody notices a shorter wait than this, so every shorter time counts as this one. */
const UNNOTICED_MS = 20;

const ratioOf = ({ broadhead, polars }: FirstRun): number =>
  Math.max(median(polars), UNNOTICED_MS) / Math.max(median(broadhead), UNNOTICED_MS);

export const titleOf = ({ cores }: FirstRunReport): string => `First runs of everyday queries: ${cores} cores`;

export function markdown({ runs, cpu, cores, polars, date, command }: FirstRunReport): string {
  const ratios = runs.map(ratioOf);
  const table = tableOf<FirstRun>(
    [
      ["Query", ({ name }) => name],
      ["Broadhead", ({ broadhead }) => figure(median(broadhead))],
      ["Polars", (run) => figure(median(run.polars))],
      ["Ratio", (run) => ratioCell(ratioOf(run))],
      ["Compiles", ({ compiles }) => String(compiles)],
    ],
    runs,
  );
  const facts = `${cpu}, ${cores} cores. Polars ${polars}. ${date}, \`${command}\`. Times are in milliseconds.`;
  const summary =
    `Counting any time under ${UNNOTICED_MS} ms as ${UNNOTICED_MS}: geometric mean ${times(geometricMean(ratios))}, ` +
    `worst ${times(Math.min(...ratios))}. ${runs.filter(({ compiles }) => compiles > 0).length} of ${runs.length} ` +
    "queries waited for a compiler.";
  return `${facts}\n\n${table}\n\n${summary}\n`;
}

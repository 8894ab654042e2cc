// Numbers and tables as the reports print them.

export const count = (number: number): string => number.toLocaleString("en-US");
export const figure = (number: number): string => (number >= 100 ? count(Math.round(number)) : number.toPrecision(3));
export const times = (ratio: number | undefined): string => (ratio === undefined ? "" : `${figure(ratio)}x`);

/** A loss is in bold. */
export const ratioCell = (ratio: number | undefined): string =>
  ratio !== undefined && ratio < 1 ? `**${times(ratio)}**` : times(ratio);

export const geometricMean = (values: readonly number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export type TableColumn<Row> = readonly [heading: string, cell: (row: Row) => string];

/** A Markdown table, padded so that it can be read in a terminal too. */
export function tableOf<Row>(columns: readonly TableColumn<Row>[], rows: readonly Row[]): string {
  const cells = [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, cell]) => cell(row)))];
  const widths = columns.map((_, i) => Math.max(4, ...cells.map((line) => line[i].length)));
  const line = (texts: string[]): string =>
    `| ${texts.map((text, i) => (i ? text.padStart(widths[i]) : text.padEnd(widths[i]))).join(" | ")} |`;
  const rule = widths.map((width, i) => "-".repeat(width - 1) + (i ? ":" : "-"));
  return [cells[0], rule, ...cells.slice(1)].map(line).join("\n");
}

// Tables and columns for people, as HTML and as text.

import { type ChunkedData, sliceChunked, type TableData } from "../arrow/data.js";
import { formatValues } from "../arrow/format.js";
import { type DataType, isDecimal, isFloating, isInteger, storageOf, typeName } from "../arrow/type.js";
import { once } from "../once.js";
import { type TableDisplayOptions, tableDisplayOptions } from "./options.js";

export type Rendering = { "text/html": string; "text/plain": string };

/** Up to here every row is shown by default. */
const ALL_ROWS = 20;
/** How many rows of a longer table are shown by default. */
const SAMPLE_ROWS = 10;
/** The most rows that `head` shows. */
const MOST_ASKED_ROWS = 1000;
/** A wide table shows fewer of the rows that were asked for, because a browser is slow to lay out more cells. */
const MOST_ASKED_CELLS = 50_000;
const MOST_COLUMNS = 1000;
const GAP = "…";

type Layout = Required<TableDisplayOptions>;

interface ShownColumn {
  readonly name: string;
  readonly type: string;
  readonly numeric: boolean;
  readonly cells: readonly (string | null)[];
}

/** Making it loads ICU's tables, which takes some milliseconds. */
const graphemes = once(() => new Intl.Segmenter());
/** Text whose width is its length, which spares most cells the slow search for graphemes. */
const NARROW = /^[ -~\u2007\u2008]*$/;
const WIDE = /\p{Emoji_Presentation}|\ufe0f|[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/u;

/** One line, without the characters that would steer a terminal or reorder the text around them. */
function oneLine(text: string): string {
  const short: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (sign) => short[sign] ?? `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function clipped(text: string, length: number): string {
  const points = [...text.slice(0, 2 * length + 1)];
  return oneLine(points.length > length ? points.slice(0, length - 1).join("") + GAP : text);
}

function isNumeric(logical: DataType): boolean {
  const type = storageOf(logical);
  return type.id === "dictionary" ? isNumeric(type.value) : isInteger(type) || isFloating(type) || isDecimal(type);
}

/**
 * Floats rounded, and padded with spaces as wide as a point and a digit so that their points line up. The very large
 * and the very small keep an exponent.
 */
function aligned(texts: readonly (string | null)[], decimals: number): (string | null)[] {
  const rounded = texts.map((text) => {
    const value = Number(text);
    if (!value || !Number.isFinite(value)) return text;
    const fixed = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e15;
    if (fixed) return String(Number(value.toFixed(decimals)));
    return Number(value.toPrecision(Math.max(decimals, 1))).toExponential();
  });
  const tails = rounded.map((text) => /^-?\d+((?:\.\d+)?)$/.exec(text ?? "")?.[1].length);
  const padding = "\u2008".padEnd(decimals + 1, "\u2007").slice(0, Math.max(0, ...tails.map((tail) => tail ?? 0)));
  return rounded.map((text, i) => (tails[i] === undefined ? text : text + padding.slice(tails[i])));
}

/** At most `most` of `count` items, half from each end. `read` gives the items from a start on. */
function ends<Item>(count: number, most: number, read: (start: number, length: number) => Item[], gap: Item): Item[] {
  if (count <= most) return read(0, count);
  const last = Math.floor(most / 2);
  return [...read(0, most - last), gap, ...read(count - last, last)];
}

/** Slices are formatted one by one, so only the rows shown leave the device. */
function shownColumn(name: string, data: ChunkedData, { rows, textLength, decimals }: Layout): ShownColumn {
  const numeric = isNumeric(data.type);
  const read = (start: number, length: number): (string | null)[] =>
    sliceChunked(data, start, length)
      .chunks.flatMap((chunk) => formatValues(chunk))
      .map((text) => (text === null || numeric ? text : clipped(text, textLength)));
  const cells = ends(data.length, rows, read, GAP);
  return {
    name: clipped(name, textLength),
    type: clipped(typeName(data.type), textLength),
    numeric,
    cells: isFloating(data.type) ? aligned(cells, decimals) : cells,
  };
}

function asText(shape: string, columns: readonly ShownColumn[]): string {
  const widthOf = (text: string): number =>
    NARROW.test(text)
      ? text.length
      : [...graphemes().segment(text)].reduce((width, { segment }) => width + (WIDE.test(segment) ? 2 : 1), 0);
  const padded = columns.map(({ name, type, numeric, cells }) => {
    const texts = [name, type, ...cells.map((cell) => cell ?? "null")];
    const widths = texts.map(widthOf);
    const widest = Math.max(...widths);
    const lines = texts.map((text, i) => {
      const padding = " ".repeat(widest - widths[i]);
      return numeric ? padding + text.replace(/[\u2007\u2008]/g, " ") : text + padding;
    });
    return lines.toSpliced(2, 0, "─".repeat(widest));
  });
  const lines = (padded[0] ?? []).map((_, row) =>
    padded
      .map((column) => column[row])
      .join("  ")
      .trimEnd(),
  );
  return [shape, ...lines].join("\n");
}

/** JupyterLab typesets what stands between dollar signs, unless an element boundary parts them. */
function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/[$\\]/g, "<span>$&</span>");
}

// No colour is named, so every theme's own apply. The styles are inline because untrusted notebooks lose <style>.
const FAINT = "opacity:0.65;font-weight:normal";

function asHtml(shape: string, columns: readonly ShownColumn[]): string {
  const faint = (text: string, more = ""): string => `<span style="${FAINT}${more}">${escaped(text)}</span>`;
  const cell = (tag: string, { numeric }: ShownColumn, html: string): string =>
    `<${tag} style="text-align:${numeric ? "right" : "left"};white-space:pre;padding:0.25em 0.75em">${html}</${tag}>`;
  const head = columns.map((column) => cell("th", column, `${escaped(column.name)}<br>${faint(column.type)}`));
  const rows = (columns[0]?.cells ?? []).map((_, row) => {
    const cells = columns.map((column) => {
      const text = column.cells[row];
      return cell("td", column, text === null ? faint("null", ";font-style:italic") : escaped(text));
    });
    return `<tr>${cells.join("")}</tr>`;
  });
  return [
    '<div class="broadhead-table"><div style="overflow-x:auto">',
    '<table style="margin:0;table-layout:auto;font-variant-numeric:tabular-nums">',
    `<thead><tr>${head.join("")}</tr></thead><tbody>${rows.join("\n")}</tbody></table></div>`,
    `<small>${faint(shape)}</small></div>`,
  ].join("");
}

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

function render(shape: string, columns: readonly ShownColumn[]): Rendering {
  return { "text/html": asHtml(shape, columns), "text/plain": asText(shape, columns) };
}

function layoutOf(length: number, width = 1, asked = 0): Layout {
  const { rows, columns = MOST_COLUMNS, textLength = 60, decimals = 6 } = tableDisplayOptions();
  const usual = rows ?? (length <= ALL_ROWS ? ALL_ROWS : SAMPLE_ROWS);
  const most = Math.min(MOST_ASKED_ROWS, Math.floor(MOST_ASKED_CELLS / Math.min(width, columns)));
  return { rows: Math.max(usual, Math.min(asked, most)), columns, textLength, decimals };
}

function renderTable({ fields, columns, length }: TableData, layout: Layout, rows: string): Rendering {
  const read = (start: number, count: number): ShownColumn[] =>
    fields.slice(start, start + count).map(({ name }, i) => shownColumn(name, columns[start + i], layout));
  const gap = { name: GAP, type: "", numeric: false, cells: Array(Math.min(length, layout.rows + 1)).fill(GAP) };
  return render(`${rows} × ${counted(fields.length, "column")}`, ends(fields.length, layout.columns, read, gap));
}

/** `rows` is how many rows the user asked for, as with `head`. They are all shown, up to a limit. */
export function displayTable(data: TableData, { rows }: { rows?: number } = {}): Rendering {
  return renderTable(data, layoutOf(data.length, data.fields.length, rows), counted(data.length, "row"));
}

/**
 * Shows the first rows of a stream of `width` columns. `head` reads as many as it is told to, which is one more than are
 * shown, to learn whether the stream goes on.
 */
export async function displayStart(
  head: (rows: number) => Promise<TableData>,
  width: number,
  asked?: number,
): Promise<Rendering> {
  const layout = layoutOf(Number.POSITIVE_INFINITY, width, asked);
  const data = await head(layout.rows + 1);
  if (data.length <= layout.rows) return renderTable(data, layout, counted(data.length, "row"));
  const columns = data.columns.map((column) => sliceChunked(column, 0, layout.rows));
  return renderTable(
    { ...data, columns, length: layout.rows },
    layout,
    `The first ${counted(layout.rows, "row")} of a stream`,
  );
}

export function displayColumn(data: ChunkedData, name = ""): Rendering {
  return render(counted(data.length, "row"), [shownColumn(name, data, layoutOf(data.length))]);
}

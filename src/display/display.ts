// Tables and columns for people, as HTML and as text.

import { type ChunkedData, sliceChunked, type TableData } from "../arrow/data.js";
import { formatValues } from "../arrow/format.js";
import { type DataType, isDecimal, isFloating, isInteger, storageOf, typeName } from "../arrow/type.js";

export type Rendering = { "text/html": string; "text/plain": string };

/** A longer table shows this many rows from each end. */
const END_ROWS = 5;
/** Up to here every row is shown, so that `head(20)` is not cut. */
const ALL_ROWS = 20;
const END_COLUMNS = 15;
const CELL_LENGTH = 60;
const DECIMALS = 6;
const GAP = "…";

interface ShownColumn {
  readonly name: string;
  readonly type: string;
  readonly numeric: boolean;
  readonly cells: readonly (string | null)[];
}

const GRAPHEMES = new Intl.Segmenter();
const WIDE = /\p{Emoji_Presentation}|\ufe0f|[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/u;

/** One line, without the characters that would steer a terminal or reorder the text around them. */
function oneLine(text: string): string {
  const short: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (sign) => short[sign] ?? `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function clipped(text: string): string {
  const points = [...text.slice(0, 2 * CELL_LENGTH + 1)];
  return oneLine(points.length > CELL_LENGTH ? points.slice(0, CELL_LENGTH - 1).join("") + GAP : text);
}

function isNumeric(logical: DataType): boolean {
  const type = storageOf(logical);
  return type.id === "dictionary" ? isNumeric(type.value) : isInteger(type) || isFloating(type) || isDecimal(type);
}

/**
 * Floats rounded, and padded with spaces as wide as a point and a digit so that their points line up. The very large
 * and the very small keep an exponent.
 */
function aligned(texts: readonly (string | null)[]): (string | null)[] {
  const rounded = texts.map((text) => {
    const value = Number(text);
    if (!value || !Number.isFinite(value)) return text;
    const fixed = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e15;
    return fixed ? String(Number(value.toFixed(DECIMALS))) : Number(value.toPrecision(DECIMALS)).toExponential();
  });
  const tails = rounded.map((text) => /^-?\d+((?:\.\d+)?)$/.exec(text ?? "")?.[1].length);
  const padding = "\u2008".padEnd(DECIMALS + 1, "\u2007").slice(0, Math.max(0, ...tails.map((tail) => tail ?? 0)));
  return rounded.map((text, i) => (tails[i] === undefined ? text : text + padding.slice(tails[i])));
}

/** Slices are formatted one by one, so only the rows shown leave the device. */
function shownColumn(name: string, data: ChunkedData): ShownColumn {
  const numeric = isNumeric(data.type);
  const rows = (start: number, length: number): (string | null)[] =>
    sliceChunked(data, start, length)
      .chunks.flatMap((chunk) => formatValues(chunk))
      .map((text) => (text === null || numeric ? text : clipped(text)));
  const cells =
    data.length > ALL_ROWS
      ? [...rows(0, END_ROWS), GAP, ...rows(data.length - END_ROWS, END_ROWS)]
      : rows(0, data.length);
  return {
    name: clipped(name),
    type: clipped(typeName(data.type)),
    numeric,
    cells: isFloating(data.type) ? aligned(cells) : cells,
  };
}

function asText(shape: string, columns: readonly ShownColumn[]): string {
  const widthOf = (text: string): number =>
    [...GRAPHEMES.segment(text)].reduce((width, { segment }) => width + (WIDE.test(segment) ? 2 : 1), 0);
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
    '<div class="broadhead-table" style="overflow-x:auto">',
    '<table style="margin:0;table-layout:auto;font-variant-numeric:tabular-nums">',
    `<thead><tr>${head.join("")}</tr></thead><tbody>${rows.join("\n")}</tbody></table>`,
    `<small>${faint(shape)}</small></div>`,
  ].join("");
}

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

function render(shape: string, columns: readonly ShownColumn[]): Rendering {
  return { "text/html": asHtml(shape, columns), "text/plain": asText(shape, columns) };
}

export function displayTable({ fields, columns, length }: TableData): Rendering {
  const shown = (start: number, end?: number): ShownColumn[] =>
    fields.slice(start, end).map(({ name }, i) => shownColumn(name, columns[start + i]));
  const shape = `${counted(length, "row")} × ${counted(fields.length, "column")}`;
  if (fields.length <= 2 * END_COLUMNS) return render(shape, shown(0));
  const first = shown(0, END_COLUMNS);
  const gap = { name: GAP, type: "", numeric: false, cells: first[0].cells.map(() => GAP) };
  return render(shape, [...first, gap, ...shown(fields.length - END_COLUMNS)]);
}

export function displayColumn(data: ChunkedData, name = ""): Rendering {
  return render(counted(data.length, "row"), [shownColumn(name, data)]);
}

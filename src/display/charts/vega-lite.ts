// Charts as Vega-Lite specifications. They keep to what version 5.6 can draw, which is the one in JupyterLab.
//
// Vega-Lite reads a field's name as a path, and pastes a field's title into expressions. So fields and their titles
// are fixed words, and a column's name appears only as the title of an axis or legend, which stays plain text.
// Categories travel as numbers, and their labels as a parameter, so a null and the text "null" stay two categories.

import type { Categories, Series } from "./categories.js";
import type { PlotOptions } from "./options.js";
import { type Bins, DAY, type Extent, HOUR, MINUTE, type Scale, SECOND } from "./scale.js";

export type Json = Record<string, unknown>;

export interface Chart {
  /** One line that stands for it where only text can be shown. */
  readonly summary: string;
  readonly spec: Json;
}

/** JupyterLab draws on a dark background in its dark theme, so these avoid both the darkest and the lightest shades. */
const COLOUR = "#4288d6";
export const RAMP = { name: "viridis", extent: [0.25, 0.95] };
export const ROWS = { title: "rows", temporal: false, grain: 1 };
const FACET_COLUMNS = 3;

/** The format of dates, by the least distance between ticks at which Vega steps in whole years, months, and so on. */
const DATE_FORMATS: [least: number, format: string, pixels: number][] = [
  [200 * DAY, "%Y", 60],
  [16 * DAY, "%b %Y", 80],
  [18 * HOUR, "%b %-d, %Y", 100],
  [HOUR, "%b %-d, %H:%M", 100],
  [0.75 * MINUTE, "%H:%M", 60],
  [0.75 * SECOND, "%H:%M:%S", 80],
  [0, "%H:%M:%S.%L", 100],
];

export function extentOf(values: readonly number[]): Extent {
  if (values.length === 0) return [0, 0];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function ticks({ temporal, grain }: Pick<Scale, "temporal" | "grain">, [low, high]: Extent, pixels: number): Json {
  if (!temporal) {
    // Numbers in this range are as a rule years, which take no comma.
    const years = low >= 1000 && high <= 3000;
    const tickCount = Math.max(2, Math.round(pixels / 50));
    return { tickCount, ...(years && { format: "f" }), ...(grain === 1 && { tickMinStep: 1 }) };
  }
  // Asked for under four ticks, Vega may draw only one, which shows no scale. It drops the labels that would overlap.
  const fitting = (room: number): number => Math.max(4, Math.floor(pixels / room));
  const countAt = (room: number): number => Math.max(1, Math.min(fitting(room), (high - low) / grain));
  const distance = (room: number): number => (high > low ? (high - low) / countAt(room) : DAY);
  const [, format, room] = DATE_FORMATS.find(([least, , room]) => distance(room) >= least) ?? DATE_FORMATS[0];
  return { format, tickCount: countAt(room) };
}

export interface Marks {
  readonly encoding: Json;
  readonly transform?: readonly Json[];
  readonly mark?: Json | string;
  readonly layer?: readonly Json[];
}

/** Collects the parts of one specification. */
export class Drawing {
  readonly width: number;
  readonly height: number;
  readonly #options: PlotOptions;
  readonly #series: Series;
  readonly #categories: Record<string, Categories>;

  /** `axes` are the categories along the axes, by their fields. */
  constructor(options: PlotOptions, series: Series, axes: Record<string, Categories> = {}, height = 240) {
    this.#options = options;
    this.#series = series;
    this.#categories = { ...axes, ...series };
    this.width = Number(options.width) || (series.facet ? 200 : 560);
    this.height = Number(options.height) || (series.facet && height <= 240 ? 140 : height);
  }

  /** The encoding of a field along a continuous axis. `scale` adds to Vega-Lite's settings of it. */
  along(
    channel: "x" | "y",
    field: string,
    of: Pick<Scale, "title" | "temporal" | "grain">,
    extent: Extent,
    scale: Json = {},
  ): Json {
    return {
      field,
      type: of.temporal ? "temporal" : "quantitative",
      // The values are wall-clock times already, so the browser must not move them into its own zone.
      scale: of.temporal ? { ...scale, type: "utc", zero: undefined } : { zero: false, ...scale },
      axis: { title: of.title, ...ticks(of, extent, channel === "x" ? this.width : this.height) },
    };
  }

  /** The encoding of a field of categories along an axis. */
  across(channel: "x" | "y", field: string): Json {
    const { title, labels, ordered } = this.#categories[field];
    const longest = labels.reduce((most, { length }) => Math.max(most, length), 0);
    const room = (channel === "x" ? this.width : this.height) / labels.length;
    const labelAngle = channel === "y" || longest * 7 <= room ? 0 : room < 16 ? -90 : -45;
    const axis = { title, labelExpr: `${field}Labels[datum.value]`, labelAngle, labelOverlap: ordered || room < 9 };
    return { field, type: "ordinal", axis };
  }

  /** Bins travel as their numbers, and the browser works out their edges. */
  static edges(index: string, as: string, bins: Bins): Json[] {
    return [
      { as, calculate: `${bins.edge(0)} + datum.${index} * ${bins.step}` },
      { as: `${as}2`, calculate: `datum.${as} + ${bins.step}` },
    ];
  }

  /** An entry of a tooltip. */
  static tip(field: string, { temporal }: Pick<Scale, "temporal"> = ROWS, title = field): Json {
    if (!temporal) return { field, title, type: "quantitative", format: ",.8~r" };
    return { field, title, type: "temporal", timeUnit: "utcyearmonthdatehoursminutesseconds" };
  }

  #color({ title, labels, ranges }: Categories): Json {
    // The tenth colour of this scheme is grey, which suits the category of all the others.
    const distinct = { scheme: "tableau10", domain: [...labels.keys()] };
    const scale = ranges || labels.length > 10 ? { scheme: RAMP } : distinct;
    return {
      field: "color",
      type: "nominal",
      scale,
      legend: { title, labelExpr: "colorLabels[datum.value]", symbolOpacity: 1 },
    };
  }

  /** `notes` say what was left out or merged. */
  finish(summary: string, values: readonly Json[], marks: Marks, tips: Json[], ...notes: (string | false)[]): Chart {
    const { color, facet } = this.#series;
    const { title, width, height } = this.#options;
    const { transform = [], encoding, ...drawn } = marks;
    const categories = Object.entries(this.#categories);
    const note = [...notes, ...categories.map(([, each]) => each.note)].filter(Boolean).join(". ") || undefined;
    const heading = title
      ? { text: String(title), subtitle: note }
      : note && { text: note, fontWeight: "normal", fontSize: 11 };
    const labelled = categories.map(([field]) => ({
      as: `${field}Label`,
      calculate: `${field}Labels[datum.${field}]`,
    }));
    const tooltip = [...categories.map(([field]) => ({ field: `${field}Label`, title: field })), ...tips];
    const panel = {
      width: width ?? this.width,
      height: height ?? this.height,
      ...drawn,
      encoding: { ...(color && { color: this.#color(color) }), tooltip, ...encoding },
    };
    const header = { title: facet?.title, labelExpr: "facetLabels[datum.value]", labelFontWeight: "bold" };
    const columns = facet?.labels.length === 4 ? 2 : FACET_COLUMNS;
    const spec = {
      $schema: "https://vega.github.io/schema/vega-lite/v5.json",
      ...(heading && { title: { ...heading, anchor: "start" } }),
      data: { values },
      params: categories.map(([field, { labels }]) => ({ name: `${field}Labels`, value: labels })),
      transform: [...labelled, ...transform],
      ...(facet ? { facet: { field: "facet", type: "ordinal", header }, columns, spec: panel } : panel),
      config: {
        mark: { color: COLOUR },
        view: { stroke: null },
        axis: { gridOpacity: 0.5, labelSeparation: 4 },
        axisTemporal: { labelOverlap: true, labelFlush: false },
      },
    };
    return { summary, spec };
  }
}

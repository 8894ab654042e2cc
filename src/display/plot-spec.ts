// Plots as Vega-Lite specifications.
//
// Vega-Lite reads a field's name as a path, and pastes a field's title into expressions. So fields and their titles
// are fixed words, and a column's name appears only as the title of an axis, which stays plain text.

import type { Scale } from "./plot-scale.js";

type Json = Record<string, unknown>;

export interface PlotOptions {
  readonly title?: string;
  /** In pixels. */
  readonly width?: number;
  readonly height?: number;
}

const COLOUR = "#3178c6";

/** A chart that JupyterLab and VS Code draw as it is. */
export class Plot {
  /** The Vega-Lite specification, with its data. */
  readonly spec: Json;
  readonly #summary: string;

  /** `note` says what was left out or merged. */
  constructor(summary: string, values: Json[], marks: Json, options: PlotOptions, note?: string) {
    const { title, width = 560, height = 240 } = options;
    const heading = title ? { text: String(title), subtitle: note } : note && { text: note, fontWeight: "normal" };
    this.#summary = summary;
    this.spec = {
      $schema: "https://vega.github.io/schema/vega-lite/v5.json",
      ...(heading && { title: { ...heading, anchor: "start" } }),
      width,
      height,
      data: { values },
      ...marks,
      config: { mark: { color: COLOUR, tooltip: true }, view: { stroke: null }, axis: { gridOpacity: 0.5 } },
    };
  }

  [Symbol.for("Jupyter.display")](): Json {
    return { "application/vnd.vegalite.v5+json": this.spec, "text/plain": `[${this.#summary}]` };
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `[${this.#summary}]`;
  }
}

/** The encoding of a field along a continuous axis. */
export function along(field: string, { title, temporal }: Pick<Scale, "title" | "temporal">, zero = false): Json {
  // The values are wall-clock times already, so the browser must not move them into its own zone.
  const scale = temporal ? { type: "utc" } : { zero };
  return { field, type: temporal ? "temporal" : "quantitative", scale, axis: { title } };
}

// A plot, which like a table is computed when it is read.

import { BroadheadError } from "../errors.js";
import type { Table } from "../frame/table.js";
import { type Frame, isStream, Queries, type Querying, release } from "./charts/queries.js";
import type { Chart, Json } from "./charts/vega-lite.js";
import { PREVIEW, type Preview } from "./preview.js";

type Draw = (queries: Queries) => Querying<Chart>;

/** A chart that JupyterLab and VS Code draw as it is. */
export class Plot {
  #chart?: Chart;
  /** How many computations are reading the frame. The last one to finish releases it. */
  #readers = 0;
  readonly #frame: Frame;
  readonly #draw: Draw;

  /** It owns `frame`, which `draw` reads. */
  constructor(frame: Frame, draw: Draw) {
    this.#frame = frame;
    this.#draw = draw;
  }

  /** The Vega-Lite specification, with its data. A stream's plot must be collected first. */
  get spec(): Json {
    return this.#computed().spec;
  }

  /** Computes the plot now, and serves other events meanwhile. It takes the options of a table's `collect`. */
  async collect(options?: Parameters<Table["collect"]>[0]): Promise<this> {
    if (this.#chart) return this;
    using queries = this.#start();
    const steps = this.#draw(queries);
    let step = steps.next();
    while (!step.done) step = steps.next(await step.value.collect(options));
    this.#chart ??= step.value;
    return this;
  }

  #computed(): Chart {
    if (this.#chart) return this.#chart;
    if (isStream(this.#frame)) {
      throw new BroadheadError("invalid", "This plot has not read its stream yet. Write: await plot.collect()");
    }
    using queries = this.#start();
    const steps = this.#draw(queries);
    let step = steps.next();
    while (!step.done) step = steps.next(step.value);
    this.#chart = step.value;
    return this.#chart;
  }

  #start(): Queries {
    const queries = new Queries();
    this.#readers++;
    queries.hold({
      [Symbol.dispose]: () => {
        if (--this.#readers === 0 && this.#chart) release(this.#frame);
      },
    });
    return queries;
  }

  get [PREVIEW](): Preview | undefined {
    return !this.#chart && isStream(this.#frame) ? (options) => this.collect(options) : undefined;
  }

  toJSON(): { spec: Json } {
    return { spec: this.spec };
  }

  [Symbol.for("Jupyter.display")](): Json {
    const { spec, summary } = this.#computed();
    return { "application/vnd.vegalite.v5+json": spec, "text/plain": `[${summary}]` };
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this[PREVIEW] ? "[Plot of a stream]" : `[${this.#computed().summary}]`;
  }
}

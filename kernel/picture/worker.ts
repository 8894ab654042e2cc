// The thread on which Vega draws. Vega can only be loaded and run asynchronously, and `display` cannot wait for that.

import { type MessagePort, workerData } from "node:worker_threads";
import type { TopLevelSpec } from "vega-lite";

export interface PictureSetup {
  readonly port: MessagePort;
  /** Holds the number of the latest question that has been answered. */
  readonly answered: Int32Array;
}

export interface Answer {
  readonly number: number;
  readonly svg?: string;
  readonly fault?: string;
}

const { port, answered } = workerData as PictureSetup;
const loading = Promise.all([import("vega"), import("vega-lite")]);
// A failure is reported with the first question.
loading.catch(() => {});

async function draw(spec: TopLevelSpec): Promise<string> {
  const [vega, lite] = await loading;
  const logger = vega.logger(vega.None);
  // A description of each mark would double the picture's size.
  const compiled = lite.compile(spec, { logger, config: { aria: false } }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "none", logger });
  try {
    // A hundredth of a pixel is exact enough. Only paths are rounded, and not the text of labels.
    return (await view.toSVG()).replace(/ d="[^"]*"(?=[^<>]*>)/g, (path) => path.replace(/(\.\d\d)\d+/g, "$1"));
  } finally {
    view.finalize();
  }
}

port.on("message", async ({ number, spec }: { number: number; spec: string }) => {
  const answer = await draw(JSON.parse(spec)).then(
    (svg): Answer => ({ number, svg }),
    (error): Answer => ({ number, fault: String(error) }),
  );
  port.postMessage(answer);
  Atomics.store(answered, 0, number);
  Atomics.notify(answered, 0);
});

// A plot's static picture, for the readers of a notebook that cannot run Vega, such as GitHub and nbconvert.

import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { checkInterrupt } from "../interrupt.js";
import { currentOrigin, withoutOrigin } from "../origin.js";
import type { Answer, PictureSetup } from "./worker.js";

const POLL_MS = 20;
const PATIENCE_MS = 30_000;

const answered = new Int32Array(new SharedArrayBuffer(4));
let port: MessagePort | undefined;
let asked = 0;

/** Starts loading Vega, which can then go on beside the plot's query. */
export function startVega(): MessagePort {
  if (port) return port;
  const { port1, port2 } = new MessageChannel();
  const workerData: PictureSetup = { port: port2, answered };
  const worker = withoutOrigin(
    () => new Worker(new URL("./worker.js", import.meta.url), { workerData, transferList: [port2] }),
  );
  worker.on("error", () => {
    port = undefined;
  });
  port = port1;
  return port;
}

function ask(spec: unknown): Answer {
  const channel = startVega();
  const number = ++asked;
  channel.postMessage({ number, spec: JSON.stringify(spec) });
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; checkInterrupt()) {
    const latest = Atomics.load(answered, 0);
    const answer: Answer | undefined = receiveMessageOnPort(channel)?.message;
    // The answer to a question that was interrupted may come first.
    if (answer?.number === number) return answer;
    if (!answer) Atomics.wait(answered, 0, latest, POLL_MS);
  }
  return { number, fault: `Vega did not finish in ${PATIENCE_MS / 1000} seconds.` };
}

/** The SVG of a Vega-Lite specification. If there is none, the plot is still worth showing, so this only warns. */
export function pictureOf(spec: unknown): string | undefined {
  const { svg, fault } = ask(spec);
  if (fault) currentOrigin()?.write("stderr", `This plot has no static picture. ${fault}\n`);
  return svg;
}

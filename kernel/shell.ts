// The shell channel: requests are answered one at a time, in order.

import { setTimeout as sleep } from "node:timers/promises";
import { acceptConnections, rehearseQueries } from "../src/kernel-api.js";
import { complete, inspect, isComplete, prepareCompletion } from "./assist.js";
import { describeError, installStackTraces } from "./cells/stack.js";
import { variables } from "./cells/variables.js";
import { commInfo, deliver, isOpenComm } from "./comms.js";
import { execute } from "./execute.js";
import { installGlobals } from "./globals.js";
import { exit, installGuards } from "./guards.js";
import { history, latestCount } from "./history.js";
import { acknowledgeInterrupt, installChecks, interruptible } from "./interrupt.js";
import { Origin } from "./origin.js";
import { takeAnswersFrom } from "./prompt.js";
import { deliverToPython, isForPython, runningPython } from "./python.js";
import { type Link, publish, reply } from "./wire/link.js";
import { type Json, kernelInfo, type Notice, type Request } from "./wire/protocol.js";

/** After an error, how long the cells that were sent along with the failed one get to arrive and be aborted. */
const ABORT_WINDOW_MS = 50;
const PYTHON_CLOSE_MS = 2000;

/** How long a notebook's kernel must have been idle before it prepares for completion and for queries. */
const IDLE_MS = 500;

const questions = new Map<string, (content: Json) => Json | Promise<Json>>([
  ["kernel_info_request", kernelInfo],
  ["complete_request", complete],
  ["inspect_request", inspect],
  ["is_complete_request", isComplete],
  ["history_request", history],
  ["comm_info_request", commInfo],
]);

const queue: Request[] = [];
const aborted = new WeakSet<Request>();
let current: Request | undefined;

async function answer(request: Request): Promise<Json | undefined> {
  const { type, content } = request;
  if (type === "execute_request") {
    if (aborted.has(request)) return { status: "aborted", execution_count: latestCount() };
    const result = await execute(request);
    if (result.status === "error" && content.stop_on_error !== false && content.silent !== true) {
      await sleep(ABORT_WINDOW_MS);
      for (const waiting of queue) aborted.add(waiting);
    }
    return result;
  }
  const question = questions.get(type);
  if (question) return interruptible(new Origin(request), () => question(content));
  if (!/^comm_(open|msg|close)$/.test(type)) return undefined;
  if (isForPython(request)) await deliverToPython(new Origin(request));
  else await interruptible(new Origin(request), () => deliver(request));
  return undefined;
}

async function handle(request: Request): Promise<void> {
  publish(request, "status", { execution_state: "busy" });
  const content = await answer(request).catch((error) => ({ status: "error", ...describeError(error) }));
  if (content && request.type.endsWith("_request")) reply(request, content);
  publish(request, "status", { execution_state: "idle" });
}

async function receive(request: Request): Promise<void> {
  // A cell may be awaiting this very message.
  if (current?.type === "execute_request" && request.type !== "comm_open" && isOpenComm(request.content.comm_id)) {
    if (!queue.some(({ content }) => content.comm_id === request.content.comm_id)) {
      await handle(request);
      if (current) publish(current, "status", { execution_state: "busy" });
      return;
    }
  }
  queue.push(request);
  if (current) return;
  for (current = queue.shift(); current; current = queue.shift()) await handle(current);
}

async function shutDown({ sockets }: Link): Promise<void> {
  queue.length = 0;
  await Promise.race([runningPython()?.close(), sleep(PYTHON_CLOSE_MS)]).finally(() => sockets.postMessage("close"));
}

/** Calls `prepare` whenever the kernel is idle, until it returns true. */
function whenIdle(prepare: () => boolean): void {
  let busy = true;
  const timer = setInterval(() => {
    const wasBusy = busy;
    busy = current !== undefined;
    if (!busy && !wasBusy && prepare()) clearInterval(timer);
  }, IDLE_MS / 2).unref();
}

export function serve(link: Link): void {
  installGuards();
  installStackTraces();
  installChecks();
  installGlobals();
  takeAnswersFrom(link.answers);
  acceptConnections(variables);
  // Jupyter's server names the session of a notebook or console, where someone is likely to type.
  if (process.env.JPY_SESSION_NAME) {
    whenIdle(() => {
      prepareCompletion();
      return true;
    });
    whenIdle(rehearseQueries);
  }
  const ports = Object.entries(link.connection).filter(([name]) => name.endsWith("_port"));
  questions.set("connect_request", () => ({ status: "ok", ...Object.fromEntries(ports) }));
  link.sockets.on("exit", () => exit());
  link.sockets.on("message", (notice: Notice) => {
    if (notice === "shutdown") void shutDown(link);
    else if (notice !== "interrupt") void receive(notice);
    else if (acknowledgeInterrupt()) runningPython()?.interrupt();
  });
}

// Python, as cells reach it. It starts on first use.

import { inspect } from "node:util";
import {
  type CellHooks,
  type CommPacket,
  loadPython,
  type PythonSession,
  type RunResult,
  toAwait,
} from "../src/kernel-api.js";
import { variables } from "./cells/variables.js";
import { base64Of, commTargets, hasCommTo, pythonComms, sendPacket } from "./comms.js";
import { interruptible } from "./interrupt.js";
import { type Origin, withoutOrigin } from "./origin.js";
import { ask } from "./prompt.js";
import type { Request } from "./wire/protocol.js";

let session: PythonSession | undefined;

/** The session, only if it has started. */
export function runningPython(): PythonSession | undefined {
  return session && loadPython().runningPython();
}

export async function startPython(): Promise<PythonSession> {
  const started = await withoutOrigin(() => loadPython().python());
  if (started !== session) {
    started.setNamespace(variables);
    pythonComms.clear();
  }
  session = started;
  return started;
}

function noteComm({ type, content }: CommPacket): void {
  if (type === "comm_open") pythonComms.set(String(content.comm_id), String(content.target_name));
  else if (type === "comm_close") pythonComms.delete(String(content.comm_id));
}

function hooksOf(origin: Origin): CellHooks {
  return {
    stream: (name, text) => origin.write(name, text),
    display: (output, update) => origin.output(update ? "update_display_data" : "display_data", { ...output }),
    // An error is shown at once, because an output widget may be waiting to take it.
    error: (error) => origin.output("error", { ...error }),
    clear: (wait) => origin.output("clear_output", { wait }),
    comm(packet) {
      noteComm(packet);
      sendPacket(origin.request, packet);
    },
  };
}

/** The error of a failed run has been shown. */
export async function runPython(
  origin: Origin,
  code: string,
  executionCount: number,
  onStart: () => void,
  own: Pick<CellHooks, "result" | "nextInput">,
): Promise<RunResult> {
  const python = await interruptible(origin, startPython);
  const { content, header } = origin.request;
  const input: CellHooks["input"] = (text, password) => ask(origin, text, password);
  const hooks = { ...hooksOf(origin), ...own, input: content.allow_stdin === false ? undefined : input };
  onStart();
  return python.run(code, hooks, { silent: origin.silent, executionCount, header: JSON.parse(header) });
}

/** Whether a comm's message from the front end is Python's to answer. */
export function isForPython({ type, content }: Request): boolean {
  if (!runningPython()) return false;
  if (type !== "comm_open") return pythonComms.has(content.comm_id as string);
  // On this comm a page that has been reloaded asks for all widgets, and Python knows only its own. When it is refused,
  // the page asks each widget by itself.
  if (content.target_name === "jupyter.widget.control" && hasCommTo("jupyter.widget")) return false;
  return !commTargets.has(content.target_name as string);
}

/** Settles when Python's handlers have finished. */
export async function deliverToPython(origin: Origin): Promise<void> {
  const { type, content, metadata, buffers, header } = origin.request;
  const packet = { type: type as CommPacket["type"], content, metadata, buffers: base64Of(buffers) };
  noteComm(packet);
  await runningPython()?.deliver(packet, hooksOf(origin), JSON.parse(header));
}

const description = { [inspect.custom]: () => "[Python's variables: await py.name]" };

// biome-ignore lint/suspicious/noExplicitAny: only the running Python knows a variable's type
export const pythonVariables: Record<string, any> = new Proxy(description, {
  get(target, name) {
    // `await py` and `JSON.stringify(py)` ask for these.
    if (typeof name === "symbol" || name === "then" || name === "toJSON") return Reflect.get(target, name);
    return toAwait(startPython().then((python) => python.get(name)));
  },
  set(_, name, value) {
    // Nothing can await an assignment. Later calls queue behind it, and a failure shows as an unhandled rejection.
    void startPython().then((python) => python.set(String(name), value));
    return true;
  },
});

// The thread that owns the sockets, so that heartbeat, control and output go on while a cell holds the main thread.

import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { StringDecoder } from "node:string_decoder";
import { parentPort, workerData } from "node:worker_threads";
import type * as ZeroMq from "zeromq";
import { Backlog } from "./backlog.js";
import { FloodGate } from "./flood.js";
import { Codec } from "./message.js";
import { MESSAGE, NOBODY, outbox, STREAMS } from "./outbox.js";
import { type Envelope, type Json, kernelInfo, type Notice, type Request, type SocketsSetup } from "./protocol.js";
import { interrupt } from "./terminate.js";
import { Throttle } from "./throttle.js";

/** How long text waits for more. A message of any other kind sends it at once. */
const BATCH_MS = 40;
/** How long the main thread gets to finish after a shutdown. */
const SHUTDOWN_MS = 4000;
const PARENT_POLL_MS = 1000;

const zmq: typeof ZeroMq = createRequire(import.meta.url)("zeromq");
const setup = workerData as SocketsSetup;
const { connection, interruptFlag, answers, log } = setup;
const backlog = new Backlog(setup.backlog);
const codec = new Codec(connection);
const notify = (notice: Notice): void => parentPort?.postMessage(notice);

// With no high-water mark nothing is dropped, and with no timeout a send never has to be awaited.
const options = { linger: 500, sendHighWaterMark: 0, sendTimeout: 0 };
const sockets = {
  iopub: new zmq.XPublisher({ ...options, verbosity: "allSubs" }),
  shell: new zmq.Router({ ...options, handover: true }),
  control: new zmq.Router({ ...options, handover: true }),
  stdin: new zmq.Router({ ...options, handover: true, mandatory: true }),
  hb: new zmq.Router(options),
};

function transmit(envelope: Envelope, parent: string, content: string | Buffer, tries = 100): void {
  const { channel, type, identities, metadata, buffers = [] } = envelope;
  const bytes = (base64: string): Buffer => Buffer.from(base64, "base64");
  const frames = [...(identities?.map(bytes) ?? [type]), ...codec.encode(type, parent, content, metadata)];
  if (sockets[channel].closed) return;
  sockets[channel].send([...frames, ...buffers.map(bytes)]).catch((error: NodeJS.ErrnoException) => {
    // A client's stdin socket may connect a moment after its shell socket.
    if (error.code === "EHOSTUNREACH" && tries > 0) setTimeout(transmit, 50, envelope, parent, content, tries - 1);
    else writeSync(log, `Broadhead could not send ${type}: ${error.message}\n`);
  });
}

function publish(type: string, parent: string, content: Json): void {
  transmit({ channel: "iopub", type }, parent, JSON.stringify(content));
}

/** A batch may end in the middle of a character. */
const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
const throttle = new Throttle(({ envelope, parent, content }) => transmit(envelope, parent, content));
const gate = new FloodGate((message) => throttle.offer(message));
let batch: NodeJS.Timeout | undefined;

function emptyOutbox(): void {
  backlog.clear();
  for (const [kind, parent, bytes] of outbox.take()) {
    if (kind === MESSAGE) {
      const cut = bytes.indexOf("\n");
      gate.message({ envelope: JSON.parse(bytes.toString("utf8", 0, cut)), parent, content: bytes.subarray(cut + 1) });
    } else if (parent !== NOBODY) {
      const name = kind === STREAMS.stdout ? "stdout" : "stderr";
      const text = decoders[name].write(bytes);
      if (text) gate.text(parent, name, text);
    }
  }
}

function flush(): void {
  clearTimeout(batch);
  const { pause } = throttle;
  batch = pause > 1 ? setTimeout(flush, pause) : undefined;
  if (!batch) emptyOutbox();
}

function shutDown(): void {
  interrupt(interruptFlag, notify);
  notify("shutdown");
  setTimeout(() => process.kill(process.pid, "SIGKILL"), SHUTDOWN_MS).unref();
}

/** The requests that need nothing of the main thread. */
const CONTROLS = new Map<string, (content: Json) => Json>([
  ["kernel_info_request", kernelInfo],
  ["interrupt_request", () => ({ status: "ok" })],
  ["shutdown_request", ({ restart }) => ({ status: "ok", restart: restart === true })],
]);

function control(channel: "shell" | "control", { type, header, identities, content }: Request): void {
  const answer = CONTROLS.get(type)?.(content);
  if (!answer) return;
  // Status is left alone: front ends would take an idle from here for the end of the running cell.
  if (type === "interrupt_request") interrupt(interruptFlag, notify);
  transmit({ channel, type: type.replace(/_request$/, "_reply"), identities }, header, JSON.stringify(answer));
  if (type === "shutdown_request") {
    publish("shutdown_reply", header, answer);
    shutDown();
  }
}

async function receive(channel: "shell" | "control" | "stdin", handle: (request: Request) => void): Promise<void> {
  for await (const frames of sockets[channel]) {
    try {
      handle(codec.decode(frames));
    } catch (error) {
      writeSync(log, `Broadhead dropped a message on ${channel}: ${(error as Error).message}\n`);
    }
  }
}

/** Tells each new subscriber that it is connected, which spares it a round of polling. */
async function welcome(): Promise<void> {
  for await (const [event] of sockets.iopub) {
    if (event[0] !== 1) continue;
    const topic = event.subarray(1);
    const envelope = { channel: "iopub", type: "iopub_welcome", identities: [topic.toString("base64")] } as const;
    transmit(envelope, "{}", JSON.stringify({ subscription: topic.toString() }));
  }
}

async function echo(): Promise<void> {
  for await (const frames of sockets.hb) await sockets.hb.send(frames);
}

const { transport, ip } = connection;
await Promise.all(
  Object.entries(sockets).map(([name, socket]) => {
    const port = connection[`${name as keyof typeof sockets}_port`];
    return socket.bind(transport === "ipc" ? `ipc://${ip}-${port}` : `tcp://${ip}:${port}`);
  }),
);
publish("status", "{}", { execution_state: "starting" });
outbox.listen((urgent) => {
  if (urgent) flush();
  else batch ??= setTimeout(flush, BATCH_MS);
});
void welcome();
void echo();
void receive("shell", (request) => {
  // The protocol once had these two on this channel, and older front ends still send them here.
  if (request.type === "shutdown_request" || request.type === "interrupt_request") control("shell", request);
  else notify(request);
});
void receive("control", (request) => control("control", request));
void receive("stdin", ({ type, content }) => type === "input_reply" && answers.postMessage(content.value));

// Jupyter sets this variable unless the kernel is meant to outlive it.
if (process.env.JPY_PARENT_PID) {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && shutDown(), PARENT_POLL_MS).unref();
}

// The main thread's one message is that it has finished. This thread then ends for lack of work.
parentPort?.once("message", () => {
  clearTimeout(batch);
  emptyOutbox();
  throttle.release();
  outbox.listen();
  for (const socket of Object.values(sockets)) socket.close();
});

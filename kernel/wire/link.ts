// The cells' end of the wire.

import { writeSync } from "node:fs";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import { interruptFlag } from "../../src/kernel-api.js";
import { Backlog } from "./backlog.js";
import { MESSAGE, outbox, STREAMS, type StreamName } from "./outbox.js";
import type { Connection, Envelope, Json, Request, SocketsSetup } from "./protocol.js";

export interface Link {
  /** Posts a `Notice` for each event, and ends once the sockets are closed. */
  readonly sockets: Worker;
  readonly answers: MessagePort;
  readonly connection: Connection;
}

const backlog = new Backlog();

export function openLink(connection: Connection): Link {
  const { port1, port2 } = new MessageChannel();
  const log = outbox.capture();
  const workerData: SocketsSetup = { connection, interruptFlag, backlog: backlog.shared, answers: port2, log };
  const options = { workerData, transferList: [port2], stdout: true, stderr: true };
  const sockets = new Worker(new URL("./sockets.js", import.meta.url), options);
  sockets.on("error", (error) => {
    writeSync(log, `Broadhead's kernel cannot go on: ${error.message}\n`);
    process.exitCode = 1;
  });
  return { sockets, answers: port1, connection };
}

export function send(parent: Request, envelope: Envelope, content: Json): void {
  const text = `${JSON.stringify(envelope)}\n${JSON.stringify(content)}`;
  backlog.add(text.length, true);
  outbox.push(MESSAGE, parent.header, text);
}

export function write(parent: Request, stream: StreamName, data: string | Uint8Array): void {
  backlog.add(data.length, false);
  outbox.push(STREAMS[stream], parent.header, data);
}

export function publish(parent: Request, type: string, content: Json): void {
  const replaces = type === "update_display_data" ? String(Object(content.transient).display_id) : undefined;
  send(parent, { channel: "iopub", type, replaces }, content);
}

export function reply(request: Request, content: Json): void {
  const type = request.type.replace(/_request$/, "_reply");
  send(request, { channel: "shell", type, identities: request.identities }, content);
}

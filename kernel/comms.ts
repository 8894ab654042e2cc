// Comms: Jupyter's channels between code in the kernel and code in the front end.

import type { CommPacket } from "../src/kernel-api.js";
import { reportUncaught } from "./guards.js";
import { currentOrigin } from "./origin.js";
import { send } from "./wire/link.js";
import type { Json, Request } from "./wire/protocol.js";

export interface CommMessage {
  // biome-ignore lint/suspicious/noExplicitAny: the two ends agree on the shape
  readonly data: any;
  readonly metadata: Json;
  readonly buffers: readonly Uint8Array[];
}

export interface CommExtras {
  readonly metadata?: Json;
  readonly buffers?: readonly ArrayBufferView[];
}

export type CommTarget = (comm: Comm, opening: CommMessage) => unknown;

const open = new Map<string, Comm>();
export const commTargets = new Map<string, CommTarget>();

/** The target of each comm whose kernel end is in Python. */
export const pythonComms = new Map<string, string>();

export const base64Of = (buffers: readonly ArrayBufferView[]): string[] =>
  buffers.map((view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("base64"));

/** Sends a comm's message to the front end. */
export function sendPacket(parent: Request, { type, content, metadata, buffers }: CommPacket): void {
  const { method, state, buffer_paths } = Object(content.data);
  // In the widgets' protocol, an update only sets attributes.
  const isUpdate = type === "comm_msg" && method === "update" && Array.isArray(buffer_paths);
  const replaces = isUpdate ? JSON.stringify([content.comm_id, Object.keys(Object(state)), buffer_paths]) : undefined;
  send(parent, { channel: "iopub", type, metadata, buffers, replaces }, content);
}

function post(type: CommPacket["type"], content: Json, { metadata = {}, buffers = [] }: CommExtras = {}): void {
  const origin = currentOrigin();
  if (origin) sendPacket(origin.request, { type, content, metadata, buffers: base64Of(buffers) });
}

export class Comm {
  /** Called with each message from the front end. */
  onMessage?: (message: CommMessage) => unknown;
  /** Called when the front end closes the comm. */
  onClose?: (message: CommMessage) => unknown;

  constructor(
    readonly target: string,
    readonly id: string,
  ) {
    open.set(id, this);
  }

  send(data: Json = {}, extras?: CommExtras): void {
    if (!open.has(this.id)) throw new Error(`The comm to "${this.target}" is closed.`);
    post("comm_msg", { comm_id: this.id, data }, extras);
  }

  close(data: Json = {}): void {
    if (open.delete(this.id)) post("comm_close", { comm_id: this.id, data });
  }
}

export function openComm(target: string, data: Json, extras?: CommExtras): Comm {
  const id = crypto.randomUUID();
  post("comm_open", { comm_id: id, target_name: target, data }, extras);
  return new Comm(target, id);
}

export const isOpenComm = (id: unknown): boolean => open.has(id as string);

export const hasCommTo = (name: string): boolean => [...open.values()].some(({ target }) => target === name);

export function commInfo({ target_name }: Json): Json {
  const all = [...[...open.values()].map(({ id, target }) => [id, target]), ...pythonComms];
  const chosen = all.filter(([, target]) => !target_name || target === target_name);
  return { status: "ok", comms: Object.fromEntries(chosen.map(([id, target]) => [id, { target_name: target }])) };
}

/** Hands a comm_open, comm_msg or comm_close to TypeScript code. A handler's promise is not waited for. */
export function deliver(request: Request): void {
  const { type, content, metadata, buffers } = request;
  const [id, target] = [content.comm_id as string, content.target_name as string];
  const message = { data: content.data ?? {}, metadata, buffers };
  const comm = open.get(id);
  try {
    if (type === "comm_msg") comm?.onMessage?.(message);
    else if (type === "comm_close") {
      open.delete(id);
      comm?.onClose?.(message);
    } else if (commTargets.has(target)) commTargets.get(target)?.(new Comm(target, id), message);
    else post("comm_close", { comm_id: id, data: {} });
  } catch (error) {
    reportUncaught("Uncaught in a comm's handler", error);
    if (type === "comm_open") open.get(id)?.close();
  }
}

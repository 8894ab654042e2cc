// What the cells' thread and the sockets' thread both know.

import { readFileSync } from "node:fs";
import type { MessagePort } from "node:worker_threads";
import { packageFolder } from "../paths.js";

export const PROTOCOL_VERSION = "5.3";

export type Json = Record<string, unknown>;
export type Channel = "shell" | "control" | "stdin" | "iopub";

/** Jupyter's connection file. */
export type Connection = Readonly<Record<`${Channel | "hb"}_port`, number>> & {
  readonly transport: "tcp" | "ipc";
  readonly ip: string;
  readonly key: string;
  readonly signature_scheme?: string;
};

export interface Request {
  readonly type: string;
  /** As JSON, ready to be the parent of other messages. */
  readonly header: string;
  /** Who sent it, in base64. */
  readonly identities: readonly string[];
  readonly metadata: Json;
  readonly content: Json;
  readonly buffers: readonly Uint8Array[];
}

/** Where an outgoing message goes, and its parts besides parent and content. */
export interface Envelope {
  readonly channel: Channel;
  readonly type: string;
  readonly identities?: readonly string[];
  readonly metadata?: Json;
  /** In base64. */
  readonly buffers?: readonly string[];
  /** Names what an update sets. A later update with the same name makes this one pointless. */
  readonly replaces?: string;
}

/** What the sockets' thread tells the cells' thread. */
export type Notice = Request | "interrupt" | "shutdown";

/** The values of the engine's interrupt flag. The sockets' thread raises it and the cells' thread lowers it. */
export const CALM = 0;
export const INTERRUPTING = 1;
export const TERMINATING = 2;

/**
 * What a sample of the busy thread's stack found: the user's code, the kernel's or the engine's reading and writing
 * values, or an operation of the engine, whose state only its own `finally` blocks can restore.
 */
export type Occupant = "user" | "broadhead" | "operation";

export interface SocketsSetup {
  readonly connection: Connection;
  readonly interruptFlag: Int32Array;
  /** The memory of the `Backlog`. */
  readonly backlog: Int32Array;
  /** Takes the `input_reply` messages, so that a blocked `prompt` can read them. */
  readonly answers: MessagePort;
  /** A descriptor of Jupyter's log. */
  readonly log: number;
}

export function kernelInfo(): Json {
  const { version } = JSON.parse(readFileSync(`${packageFolder}package.json`, "utf8"));
  return {
    status: "ok",
    protocol_version: PROTOCOL_VERSION,
    implementation: "broadhead",
    implementation_version: version,
    language_info: {
      name: "typescript",
      version: "6.0",
      mimetype: "text/typescript",
      file_extension: ".ts",
      pygments_lexer: "typescript",
      codemirror_mode: "typescript",
    },
    banner: `Broadhead ${version}: TypeScript on Node ${process.versions.node}`,
    help_links: [],
    debugger: false,
  };
}

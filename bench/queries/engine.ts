// Starts an engine in a process of its own, and sends it requests.

import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { packageRoot } from "#src/device/addon.js";
import { findInterpreter } from "#src/python/interpreter.js";
import { ENGINES, type EngineName, type Envelope, type Replies, type Requests } from "./protocol.js";

/** The process has gone, so no further request can be served. */
export class EngineEnded extends Error {}

/** The process was stopped at the time limit. */
export class OutOfTime extends EngineEnded {}

export interface EngineOptions {
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** How long the process may live. */
  readonly seconds?: number;
}

export class Engine {
  /** The peak of its resident memory, as of the last reply. */
  peakBytes = 0;
  readonly #child: ChildProcess;
  readonly #replies: AsyncIterator<string>;
  readonly #ended: Promise<EngineEnded>;

  constructor(name: EngineName, { env, seconds }: EngineOptions = {}) {
    const [program, ...args] =
      name === "broadhead"
        ? [process.execPath, join(packageRoot, "dist/bench/queries/broadhead.js")]
        : [findInterpreter(), join(packageRoot, "bench/queries/peer.py"), name];
    const child = spawn(program, args, {
      stdio: ["pipe", "inherit", "inherit", "pipe"],
      env: { ...process.env, ...env },
      timeout: seconds && Math.ceil(seconds * 1000),
      killSignal: "SIGKILL",
    });
    // A write to a process that has gone fails, and `ask` then reports how the process ended.
    child.stdin?.on("error", () => {});
    this.#child = child;
    this.#replies = createInterface({ input: child.stdio[3] as Readable })[Symbol.asyncIterator]();
    this.#ended = new Promise((resolve) => {
      child.on("exit", (status, signal) => {
        const how = signal ?? `status ${status}`;
        resolve(child.killed ? new OutOfTime() : new EngineEnded(`${ENGINES[name]}'s process ended with ${how}.`));
      });
    });
  }

  /** Throws the engine's own error if the request fails. */
  async ask<Kind extends keyof Requests>(kind: Kind, request: Requests[Kind]): Promise<Replies[Kind]> {
    this.#child.stdin?.write(`${JSON.stringify({ kind, ...request })}\n`);
    const line = await Promise.race([this.#replies.next(), this.#ended]);
    if (line instanceof EngineEnded || line.done) throw await this.#ended;
    const reply: Replies[Kind] & Envelope = JSON.parse(line.value);
    this.peakBytes = reply.peakBytes;
    if (reply.error !== undefined) throw new Error(reply.error);
    return reply;
  }

  /** Resolves once the process has gone, and its memory with it. */
  async stop(): Promise<void> {
    this.#child.stdin?.end();
    await this.#ended;
  }
}

// A session with a Python that this process has started. python-shim/broadhead/_host.py answers it.

import { isMainThread } from "node:worker_threads";
import { BroadheadError } from "../errors.js";
import { asList, asText, type Message } from "./channel.js";
import { nativePython } from "./interrupt.js";
import type { Launched } from "./launch.js";
import { OPERATIONS } from "./operations.js";
import { Later, type Operation, Peer } from "./peer.js";
import type {
  CellHooks,
  CommPacket,
  Completeness,
  Completion,
  Inspection,
  LinkName,
  Namespace,
  PythonSession,
  RunOptions,
  RunResult,
} from "./session.js";
import { decode, encode } from "./values.js";

const OUTPUT_HOOKS = ["stream", "display", "result", "error", "clear", "comm", "nextInput"] as const;

export class Host implements PythonSession {
  readonly link: LinkName;
  readonly executable: string;
  readonly fallbackReason?: string;
  /** Settles when Python takes requests. */
  readonly ready: Promise<void>;
  /** Settles when Python has gone, for whatever reason. */
  readonly gone: Promise<void>;
  readonly #launched: Launched;
  readonly #peer: Peer;
  #namespace?: Namespace;
  #hooks: CellHooks = {};
  /** The working folder that the two sides last agreed on. */
  #folder = process.cwd();
  #fallbackTold = false;
  #busy = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(launched: Launched) {
    const { socket, link, executable } = launched;
    this.#launched = launched;
    this.link = link;
    this.executable = executable;
    this.fallbackReason = launched.fallbackReason;
    const operations: Record<string, Operation> = {
      ...OPERATIONS,
      output: (notice) => this.#output(notice),
      // Node remembers its working folder, so it must hear of a change even when Python shares its process.
      folder: ({ path }) => {
        this.#folder = asText(path, "a folder");
        if (isMainThread) process.chdir(this.#folder);
      },
      input: ({ prompt, password }) =>
        new Later(Promise.resolve(this.#hooks.input?.(asText(prompt, "a prompt"), password === true) ?? "")),
    };
    this.#peer = new Peer(socket, {
      link,
      operations,
      namespace: () => this.#namespace,
      onBusy: (busy) => this.#setBusy(busy),
    });
    this.gone = new Promise((resolve) => socket.once("close", resolve)).then(async () => {
      this.#setBusy(false);
      const how = await launched.ended();
      const next = "Its variables are gone, and the next use starts a new one.";
      this.#peer.lose(new BroadheadError("io", `Python (${executable}) has stopped: ${how}. ${next}`));
    });
    this.ready = new Promise((resolve, reject) => {
      operations.ready = () => {
        socket.unref();
        resolve();
      };
      this.gone.then(() => reject(this.#peer.lost));
    });
  }

  get isAlive(): boolean {
    return !this.#launched.socket.destroyed;
  }

  async run(
    code: string,
    hooks: CellHooks = {},
    { silent = false, executionCount, header }: RunOptions = {},
  ): Promise<RunResult> {
    const outer = this.#peer.isWaiting ? this.#hooks : undefined;
    try {
      return await this.#ask<RunResult>(() => {
        this.#hooks = hooks;
        if (!silent) this.#tellFallback();
        const folder = process.cwd() === this.#folder ? undefined : process.cwd();
        this.#folder = process.cwd();
        return { op: "run", code, silent, executionCount, header, folder, canAsk: hooks.input !== undefined };
      });
    } finally {
      if (outer) this.#hooks = outer;
    }
  }

  async deliver(packet: CommPacket, hooks: CellHooks, header: unknown): Promise<void> {
    let outer = this.#hooks;
    try {
      await this.#ask(() => {
        [outer, this.#hooks] = [this.#hooks, hooks];
        return { op: "comm", packet, header };
      });
    } finally {
      if (this.#hooks === hooks) this.#hooks = outer;
    }
  }

  async exec(code: string): Promise<void> {
    await this.#ask(() => ({ op: "exec", code, mode: "exec" }));
  }

  evaluate(expression: string): Promise<unknown> {
    return this.#askValue(() => ({ op: "exec", code: expression, mode: "eval" }));
  }

  invoke(module: string, name: string, ...args: unknown[]): Promise<unknown> {
    return this.#askValue(() => ({ op: "invoke", module, name, args: encode(args, this.#peer) }));
  }

  get(name: string): Promise<unknown> {
    return this.#askValue(() => ({ op: "get", name }));
  }

  async set(name: string, value: unknown): Promise<void> {
    await this.#ask(() => ({ op: "set", name, value: encode(value, this.#peer) }));
  }

  names(): Promise<string[]> {
    return this.#ask(() => ({ op: "names" }));
  }

  setNamespace(namespace: Namespace): void {
    this.#namespace = namespace;
  }

  complete(code: string, cursor: number): Promise<Completion> {
    return this.#ask(() => ({ op: "complete", code, cursor }));
  }

  inspect(code: string, cursor: number, detail: 0 | 1): Promise<Inspection> {
    return this.#ask(() => ({ op: "inspect", code, cursor, detail }));
  }

  isComplete(code: string): Promise<Completeness> {
    return this.#ask(() => ({ op: "isComplete", code }));
  }

  interrupt(): void {
    if (this.#busy) nativePython.interrupt(this.#launched.pid);
  }

  close(): Promise<void> {
    this.interrupt();
    this.#launched.socket.destroy();
    return this.gone;
  }

  #output({ hook, args }: Message): void {
    const name = OUTPUT_HOOKS.find((known) => known === hook);
    const receive = name && (this.#hooks[name] as ((...args: unknown[]) => void) | undefined);
    receive?.apply(this.#hooks, asList(args, "an output"));
  }

  #tellFallback(): void {
    if (!this.fallbackReason || this.#fallbackTold) return;
    this.#fallbackTold = true;
    this.#hooks.stream?.(
      "stderr",
      `${this.executable} cannot be embedded: ${this.fallbackReason}. It runs as a separate process over shared ` +
        "memory, so data that Python itself allocated is copied once on its way to the engine.\n",
    );
  }

  #setBusy(busy: boolean): void {
    if (this.#busy === (busy && this.isAlive)) return;
    this.#busy = !this.#busy;
    if (isMainThread) nativePython.setBusy(this.#busy ? this.#launched.pid : 0);
    if (this.#busy) this.#launched.socket.ref();
    else this.#launched.socket.unref();
  }

  #askValue(make: () => Message): Promise<unknown> {
    return this.#ask(make, (value) => decode(value, this.#peer));
  }

  /** Requests take turns, except that one made while Python waits for the engine must not wait for Python. */
  #ask<T>(make: () => Message, read = (value: unknown): T => value as T): Promise<T> {
    const send = (): Promise<T> => this.#peer.request(make, read);
    if (this.#peer.isWaiting) return send();
    const answer = this.#queue.then(send);
    this.#queue = answer.catch(() => {});
    return answer;
  }
}

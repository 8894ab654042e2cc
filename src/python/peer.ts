// One Python process or interpreter at the other end of a socket, and the references that each side holds on the other.

import type { Socket } from "node:net";
import { BroadheadError, kindOf, messageOf } from "../errors.js";
import { withWarningsTo } from "../warnings.js";
import { asCount, type Message, MessageReader, malformed, writeMessage } from "./channel.js";
import { type LinkName, type Namespace, PythonError } from "./session.js";

/** Answers one kind of request with what is to be sent back, now or `Later`. */
export type Operation = (request: Message, peer: Peer) => unknown;

interface Held {
  readonly value: unknown;
  readonly release?: () => void;
}

interface Pending {
  readonly read: (value: unknown) => unknown;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: unknown) => void;
}

export interface PeerOptions {
  readonly link: LinkName;
  readonly operations: Readonly<Record<string, Operation>>;
  readonly namespace: () => Namespace | undefined;
  /**
   * Hears whether Python has requests to answer. Only a Python that the engine has started takes them at any time;
   * the others, which have no such listener, do only while they wait for the engine.
   */
  readonly onBusy?: (busy: boolean) => void;
}

function describeError(error: unknown): Message {
  const { name, stack, cause } = error instanceof Error ? error : { name: "Error", stack: "", cause: undefined };
  // A fault of the system, such as ENOENT, has an exception class of its own in Python.
  const code = (cause as NodeJS.ErrnoException | undefined)?.code;
  return { kind: kindOf(error), name, message: messageOf(error), stack, code: typeof code === "string" ? code : null };
}

function errorFrom(error: unknown): Error {
  const [type, value, traceback] = (Array.isArray(error) ? error : []).map(String);
  if (type === "KeyboardInterrupt") return new BroadheadError("interrupted", "Python was interrupted.");
  return new PythonError(type, value, traceback);
}

export class Peer {
  readonly link: LinkName;
  /** Set once Python is gone: what later requests fail with. */
  lost?: Error;
  readonly #held = new Map<number, Held>();
  /** What was held for the message being made, to be let go if that is never sent. */
  #fresh: number[] = [];
  readonly #pending = new Map<number, Pending>();
  /** Python's requests that are not answered yet, oldest first. */
  readonly #open = new Set<number>();
  #dropped: number[] = [];
  #lastNumber = 0;

  constructor(
    readonly socket: Socket,
    readonly options: PeerOptions,
  ) {
    this.link = options.link;
    const reader = new MessageReader((message) => this.#receive(message));
    socket.on("data", (bytes) => reader.push(bytes));
    // The close that follows says all there is to say.
    socket.on("error", () => {});
  }

  /** Whether Python is waiting for an answer, so that a request made now is served at once by the waiting thread. */
  get isWaiting(): boolean {
    return this.#open.size > 0;
  }

  /** Keeps a value until Python drops the number. */
  hold(value: unknown, release?: () => void): number {
    this.#held.set(++this.#lastNumber, { value, release });
    this.#fresh.push(this.#lastNumber);
    return this.#lastNumber;
  }

  held(reference: unknown): unknown {
    const held = this.#held.get(reference as number);
    if (!held) throw malformed("it names an object that the engine does not hold");
    return held.value;
  }

  /** Tells Python, with the next message, that the engine is done with something that Python holds. */
  drop(reference: number): void {
    this.#dropped.push(reference);
  }

  /** `make` and `read` run as the request is sent and as the reply arrives, while the data they refer to is held. */
  request<T>(make: () => Message, read: (value: unknown) => T): Promise<T> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.lost) throw this.lost;
      const within = [...this.#open].at(-1);
      if (within === undefined && !this.options.onBusy) {
        throw new BroadheadError("invalid", "A Python process can be called only while it waits for the engine.");
      }
      const id = ++this.#lastNumber;
      this.options.onBusy?.(true);
      try {
        this.#send(() => ({ ...make(), id, within }));
        this.#pending.set(id, { read, resolve, reject });
      } finally {
        this.options.onBusy?.(this.#pending.size > 0);
      }
    }) as Promise<T>;
  }

  /** Python has stopped waiting for the answer to one of its requests. */
  abandon(request: unknown): void {
    this.#open.delete(request as number);
  }

  /** Fails what is pending, and lets go of all that was held for Python. */
  lose(error: Error): void {
    this.lost ??= error;
    for (const { reject } of this.#pending.values()) reject(this.lost);
    this.#pending.clear();
    this.#open.clear();
    this.#release([...this.#held.keys()]);
  }

  #release(references: readonly unknown[]): void {
    for (const reference of references as number[]) {
      this.#held.get(reference)?.release?.();
      this.#held.delete(reference);
    }
  }

  #send(make: () => Message): void {
    if (this.lost) return;
    const outer = this.#fresh;
    this.#fresh = [];
    try {
      const message = make();
      writeMessage(this.socket, this.#dropped.length > 0 ? { ...message, drop: this.#dropped } : message);
      this.#dropped = [];
    } catch (error) {
      this.#release(this.#fresh);
      throw error;
    } finally {
      this.#fresh = outer;
    }
  }

  #receive(message: Message): void {
    if (Array.isArray(message.drop)) this.#release(message.drop);
    if (typeof message.hold === "number") this.drop(message.hold);
    if ("re" in message) this.#settle(message);
    else if ("id" in message) this.#answer(message);
    else if ("op" in message) this.#notice(message);
    if (this.#dropped.length > 0) this.#send(() => ({}));
  }

  #settle(reply: Message): void {
    const pending = this.#pending.get(reply.re as number);
    this.#pending.delete(reply.re as number);
    this.options.onBusy?.(this.#pending.size > 0);
    try {
      if ("error" in reply) throw errorFrom(reply.error);
      pending?.resolve(pending.read(reply.value));
    } catch (error) {
      pending?.reject(error);
    }
  }

  #run(request: Message): unknown {
    const { op } = request;
    if (typeof op !== "string" || !Object.hasOwn(this.options.operations, op)) throw malformed("its op is unknown");
    return this.options.operations[op](request, this);
  }

  #notice(notice: Message): void {
    try {
      this.#run(notice);
    } catch (error) {
      process.emitWarning(`A message from Python was dropped: ${messageOf(error)}`);
    }
  }

  #answer(request: Message): void {
    const re = typeof request.id === "number" ? request.id : null;
    // The warnings go with the answer, for Python to raise as its own.
    let warnings: string[] | undefined;
    const keepWarning = (message: string): boolean => {
      if (!this.#open.has(re as number)) return false;
      warnings = [...(warnings ?? []), message];
      return true;
    };
    const fail = (error: unknown): void => {
      this.abandon(re);
      this.#send(() => ({ re, error: describeError(error), warnings }));
    };
    const reply = (answer: () => unknown): void => {
      try {
        this.#send(() => ({ re, value: answer(), warnings }));
        this.abandon(re);
      } catch (error) {
        fail(error);
      }
    };
    this.#fresh = [];
    try {
      this.#open.add(asCount(re, "its id"));
      const answer = withWarningsTo(keepWarning, () => this.#run(request));
      if (answer instanceof Later) answer.promise.then((value) => reply(() => answer.encode(value)), fail);
      else reply(() => answer);
    } catch (error) {
      this.#release(this.#fresh);
      fail(error);
    }
  }
}

/** An answer that is not ready yet. */
export class Later {
  constructor(
    readonly promise: Promise<unknown>,
    readonly encode: (value: unknown) => unknown = (value) => value,
  ) {}
}

// What the kernel and the tests see of Python. index.ts starts a session.

export type LinkName = "embedded" | "shared-memory";

/** Values by MIME type, as Jupyter sends them: binary types are base64 text. */
export type MimeBundle = Record<string, unknown>;

export interface DisplayData {
  readonly data: MimeBundle;
  readonly metadata: Record<string, unknown>;
  /** Holds `display_id` when the output can be updated. */
  readonly transient?: Record<string, unknown>;
}

/** A Python exception, in the fields of Jupyter's `error` message. */
export interface CellError {
  readonly ename: string;
  readonly evalue: string;
  readonly traceback: string[];
}

/** A message of a Jupyter comm, in either direction. */
export interface CommPacket {
  readonly type: "comm_open" | "comm_msg" | "comm_close";
  readonly content: Record<string, unknown>;
  readonly metadata: Record<string, unknown>;
  /** In base64. */
  readonly buffers: readonly string[];
}

/**
 * Where a cell's output goes, in order. All of it has arrived when `run` settles, except what Python threads write
 * later: that goes to the hooks of the latest cell. Output without a hook is dropped.
 */
export interface CellHooks {
  stream?(name: "stdout" | "stderr", text: string): void;
  /** `update` is true for a new version of an earlier output. */
  display?(output: DisplayData, update: boolean): void;
  /** The value of the cell's last expression. */
  result?(output: DisplayData): void;
  error?(error: CellError): void;
  clear?(wait: boolean): void;
  comm?(packet: CommPacket): void;
  /** Text that is to replace the cell or to follow it, as `%load` makes. */
  nextInput?(text: string, replace: boolean): void;
  /** Answers `input()` and `getpass()`. Without it they raise. */
  input?(prompt: string, password: boolean): Promise<string> | string;
}

export interface RunOptions {
  /** Shows no result and keeps no history. */
  readonly silent?: boolean;
  /** The number that tracebacks give the cell. */
  readonly executionCount?: number;
  /** The header of Jupyter's request, by which an output widget claims the cell's output. */
  readonly header?: unknown;
}

export type RunResult = { readonly status: "ok" } | ({ readonly status: "error" } & CellError);

/** Positions count code points. */
export interface Completion {
  readonly matches: string[];
  readonly cursorStart: number;
  readonly cursorEnd: number;
  /** The kind of each match: "function", "module", "instance" and so on. */
  readonly types: string[];
}

export interface Inspection {
  readonly found: boolean;
  readonly data: MimeBundle;
}

export interface Completeness {
  readonly status: "complete" | "incomplete" | "invalid";
  readonly indent?: string;
}

/** The TypeScript variables that Python reads and assigns as `ts.name`. */
export interface Namespace {
  has(name: string): boolean;
  /** A promise is awaited. A function can be called from Python, and its result is awaited too. */
  get(name: string): unknown;
  /** For `ts.name = value`. It declares the variable anew. */
  set(name: string, value: unknown): void;
  /** For `dir(ts)`, completion, and the hint in an error. */
  names(): Iterable<string>;
}

/** An exception that Python raised in `exec`, `evaluate`, `get` or `set`. */
export class PythonError extends Error {
  override readonly name: string = "PythonError";

  constructor(
    /** The exception's class: "ValueError". */
    readonly type: string,
    value: string,
    /** As Python prints it. */
    readonly traceback: string,
  ) {
    super(`${type}: ${value}`);
  }
}

/**
 * One Python interpreter. Calls run in the order they are made, and Python's calls to the engine are answered from
 * the event loop, so the caller must await and not block. An idle session does not keep the process alive.
 *
 * Null, booleans, numbers, bigints, strings, bytes, dates, arrays and plain objects cross as values. Arrow data
 * crosses as a Column or Table. A function crosses as a function, which returns a promise in TypeScript.
 */
export interface PythonSession {
  readonly link: LinkName;
  /** The interpreter's path. */
  readonly executable: string;
  /** Why the interpreter was not embedded, when that was not the user's choice. `run` writes it once, to stderr. */
  readonly fallbackReason?: string;

  /** Runs an IPython cell. An exception, `SystemExit` and an interrupt end in `hooks.error` and an "error" status. */
  run(code: string, hooks?: CellHooks, options?: RunOptions): Promise<RunResult>;
  /** Hands Python a comm's message from the front end. What its handlers show goes to `hooks`. */
  deliver(packet: CommPacket, hooks: CellHooks, header: unknown): Promise<void>;
  /** Runs statements among the same variables, without IPython. They print to the process's own stdout. */
  exec(code: string): Promise<void>;
  /** The value of an expression, without IPython. */
  evaluate(expression: string): Promise<unknown>;
  /** Imports a module and calls one of its functions, without touching the user's variables. */
  invoke(module: string, name: string, ...args: unknown[]): Promise<unknown>;

  get(name: string): Promise<unknown>;
  set(name: string, value: unknown): Promise<void>;
  /** The user's variables. */
  names(): Promise<string[]>;
  setNamespace(namespace: Namespace): void;

  complete(code: string, cursor: number): Promise<Completion>;
  inspect(code: string, cursor: number, detail: 0 | 1): Promise<Inspection>;
  isComplete(code: string): Promise<Completeness>;

  /** Raises KeyboardInterrupt in the running code. Does nothing while Python is idle. */
  interrupt(): void;
  /**
   * Lets Python flush its files and run its exit handlers. An embedded interpreter cannot start again in the same
   * process, so the next `python()` takes the shared-memory link.
   */
  close(): Promise<void>;
}

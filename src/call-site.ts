// Where in the user's code something was written, for errors and warnings that come later.

const ENGINE = new URL(".", import.meta.url);
/** Enough to get past the engine's own frames. */
const MOST_FRAMES = 24;

const isUsers = (frame: string): boolean =>
  /^ {4}at .*:\d+:\d+\)?$/.test(frame) && !/[( ]node:/.test(frame) && !frame.includes(ENGINE.pathname);

/** The calls that are under way. Making one is cheap, since the stack becomes text only when it is read. */
export class CallSite {
  declare readonly stack: string;

  constructor() {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = MOST_FRAMES;
    Error.captureStackTrace(this, CallSite);
    Error.stackTraceLimit = limit;
  }

  /** The user's innermost call, as a line of a stack trace. There is none if the call came from Python. */
  get frame(): string | undefined {
    return String(this.stack).split("\n").find(isUsers);
  }
}

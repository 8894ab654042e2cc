export interface Progress {
  /** The rows read so far. Text that is read whole has them all at the end. */
  readonly rows: number;
  readonly bytes: number;
  readonly totalBytes: number;
}

/** Starts a line of output, and gives the function that rewrites it, or with "" removes it. */
export type ProgressLine = () => (text: string) => void;

const QUIET_MS = 1000;
const REFRESH_MS = 200;

let startLine: ProgressLine = () => (text) => {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
};

/** Shows progress somewhere other than the terminal. */
export function showProgressWith(line: ProgressLine): void {
  startLine = line;
}

/** Shows how far some work is, once it has gone on for long. Undefined ends it. */
function shower<Done>(describe: (done: Done) => string, line: ProgressLine): (done?: Done) => void {
  let due = performance.now() + QUIET_MS;
  let rewrite: ((text: string) => void) | undefined;
  return (done) => {
    if (!done) return rewrite?.("");
    if (performance.now() < due) return;
    due = performance.now() + REFRESH_MS;
    rewrite ??= line();
    rewrite(describe(done));
  };
}

const counted = (count: number): string => count.toLocaleString("en-US");

/** Shows how far the reading of a file is. */
export function progressShower(name: string, line: ProgressLine = startLine): (progress?: Progress) => void {
  return shower(({ rows, bytes, totalBytes }: Progress) => {
    const share = `${Math.floor((100 * bytes) / Math.max(totalBytes, 1))}% of ${counted(Math.ceil(totalBytes / 1e6))} MB`;
    return `Reading ${name}: ${share}${rows > 1 ? `, ${counted(rows)} rows` : ""}`;
  }, line);
}

/** Shows how many of its rows a query has taken in. */
export function queryProgressShower(
  line: ProgressLine = startLine,
): (progress?: { rows: number; total?: number }) => void {
  return shower(({ rows, total }) => {
    const share = total ? `${Math.min(100, Math.floor((100 * rows) / total))}% of ${counted(total)}` : counted(rows);
    return `Computing: ${share} rows`;
  }, line);
}

/** Is told how far a reading is. Undefined ends the report. */
export type Reporter = (done?: Omit<Progress, "totalBytes">) => unknown;

export interface ProgressSettings {
  readonly progress?: ((progress: Progress) => unknown) | false;
  readonly showLine?: (text: string) => Promise<unknown>;
}

/** Starts a report to the user's function, or else on the screen. */
export function startReport(name: string, totalBytes: number, { progress, showLine }: ProgressSettings): Reporter {
  const line = showLine && (() => (text: string) => void showLine(text).catch(() => undefined));
  const shower = progress === undefined ? progressShower(name, line) : undefined;
  return (done) =>
    done
      ? (progress || shower)?.({ rows: done.rows, bytes: Math.min(done.bytes, totalBytes), totalBytes })
      : shower?.();
}

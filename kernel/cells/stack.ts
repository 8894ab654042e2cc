// Stack traces in the notebook's terms.

import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect, types } from "node:util";
import type { CellError } from "../../src/kernel-api.js";
import { engineUrl, kernelUrl } from "../paths.js";
import { hintFor } from "./hints.js";

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
/** Frames that show their source line; the rest get one line each. */
const FRAMES_WITH_SOURCE = 5;
const FRAME = /^ {4}at (?:.*? \()?(?:async )?(.+?):(\d+):(\d+)\)?$/;

/** By the name that frames show. */
const cellSources = new Map<string, string>();
/** By the file name that V8 knows. */
const scripts = new Map<string, (offset: number) => string>();

export const isKernelFile = (file: string): boolean => file.startsWith(kernelUrl);
export const isEngineFile = (file: string): boolean => file.startsWith(engineUrl);

export function positionAt(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split(LINE_BREAK);
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

/** A place in a cell, as frames show it. Its source line can be quoted from then on. */
export function placeIn(label: string, source: string, { line, column }: Position): string {
  cellSources.set(label, source);
  return `${label}:${line}:${column}`;
}

/** Returns the file name to run a script under. `locate` turns its offsets into places. */
export function registerScript(locate: (offset: number) => string): string {
  const file = `broadhead-cell-${scripts.size + 1}`;
  scripts.set(file, locate);
  return file;
}

/** The callers of `below`. */
export function callSites(below: () => unknown): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = Number.POSITIVE_INFINITY;
  const holder = { stack: [] };
  Error.captureStackTrace(holder, below);
  const sites = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites;
}

/** Makes `error.stack` give cells' own lines and columns, and leave the kernel out. */
export function installStackTraces(): void {
  const standard = Error.prepareStackTrace;
  const frameText = (site: NodeJS.CallSite): string => {
    const locate = scripts.get(site.getFileName() ?? "");
    // Node's own formatter follows the source maps of local TypeScript files.
    if (!locate) return standard({ name: "", message: "" }, [site]);
    const [name, place] = [site.getFunctionName(), locate(site.getPosition())];
    return `\n    at ${name ? `${site.isConstructor() ? "new " : ""}${name} (${place})` : place}`;
  };
  // The engine's frames must not crowd out the cell's.
  Error.stackTraceLimit = 50;
  Error.prepareStackTrace = (error, sites) => {
    const shown = sites.filter((site) => {
      const file = site.getFileName() ?? "";
      return !isKernelFile(file) && file !== "node:async_hooks";
    });
    return standard(error, []) + shown.map(frameText).join("");
  };
}

function sourceOf(file: string): string | undefined {
  const path = file.startsWith("file:") ? fileURLToPath(file) : file;
  if (!isAbsolute(path)) return cellSources.get(file);
  try {
    return path.includes("/node_modules/") ? undefined : readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

/** A source line with a caret under the column. Of a long line it shows the part around the caret. */
export function quote(source: string, { line, column }: Position): string[] {
  const text = source.split(LINE_BREAK)[line - 1];
  if (text === undefined) return [];
  const start = text.length > 160 ? Math.max(0, column - 80) : 0;
  const gutter = String(line).padStart(8);
  const indent = text.slice(start, column - 1).replace(/[^\t]/gu, " ");
  return [`${gutter} | ${text.slice(start, start + 160)}`, `${" ".repeat(gutter.length)} | ${indent}^`];
}

function framesOf(error: Error): string[] {
  // The engine's own errors name their cause. Any other error from inside it is a fault, and its frames are evidence.
  const hidden = (frame: string): boolean =>
    !FRAME.test(frame) || /[( ]node:/.test(frame) || ("kind" in error && frame.includes(engineUrl));
  const stack = String(error.stack ?? "").split("\n");
  const frames = stack.filter((frame, i) => !hidden(frame) && !frame.includes(kernelUrl) && frame !== stack[i - 1]);
  return frames.flatMap((frame, i) => {
    const [, file, line, column] = FRAME.exec(frame) as string[];
    const source = i < FRAMES_WITH_SOURCE ? sourceOf(file) : undefined;
    const excerpt = source === undefined ? [] : quote(source, { line: Number(line), column: Number(column) });
    return [frame.replace(/\?version=\d+/, ""), ...excerpt];
  });
}

function describe(thrown: unknown, depth: number): CellError {
  const heading = (name: string, text: string): string => `\x1b[31m${name}\x1b[39m: ${text}`;
  if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
    const evalue = typeof thrown === "string" ? thrown : inspect(thrown);
    return { ename: "Uncaught", evalue, traceback: [heading("Uncaught", evalue)] };
  }
  const ename = thrown.name === "Error" ? thrown.constructor.name || "Error" : String(thrown.name);
  // A cell's constants are read-only properties of the global object, which V8's message would give away.
  const message = String(thrown.message).replace(
    /^Cannot (?:assign to read only property '(.+)' of object '(?:#<Object>|\[object global\])')$/,
    (whole, name) => (Object.hasOwn(globalThis, name) ? `Assignment to constant variable '${name}'.` : whole),
  );
  const frames = framesOf(thrown);
  const hint = ename === "TypeError" && hintFor(message, frames[1]);
  const evalue = hint ? `${message}. ${hint}` : message;
  const traceback = [heading(ename, evalue), ...frames];
  const causes = thrown instanceof AggregateError ? thrown.errors : thrown.cause === undefined ? [] : [thrown.cause];
  for (const cause of depth < 3 ? causes.slice(0, 5) : []) {
    const [first, ...rest] = describe(cause, depth + 1).traceback;
    traceback.push(`Caused by ${first}`, ...rest);
  }
  return { ename, evalue, traceback };
}

/** Anything thrown, as Jupyter shows an error. */
export function describeError(thrown: unknown): CellError {
  try {
    return describe(thrown, 0);
  } catch {
    return describe("a value that throws when it is read", 0);
  }
}

// Module loader hooks. They load TypeScript files, and give an edited local file a new URL, since Node never loads one
// URL twice.

import { readFileSync, statSync } from "node:fs";
import {
  createRequire,
  type InitializeHook,
  type LoadFnOutput,
  type LoadHook,
  type ResolveFnOutput,
  type ResolveHook,
} from "node:module";
import { fileURLToPath } from "node:url";
import type * as Transpile from "../language/transpile.js";
import { engineUrl, kernelUrl } from "../paths.js";
import { checkInstalled } from "./packages.js";
import { positionAt } from "./stack.js";

interface LocalFile {
  changed: number | undefined;
  version: number;
  readonly importers: Set<LocalFile>;
}

/** The prefix of a cell's import, which says whether the last import of the same name failed. */
const FROM_CELL = /^notebook(-again)?:/;
/** By URL, without the query. */
const files = new Map<string, LocalFile>();
let notebookUrl: string;
let cellImports = 0;

const withoutQuery = (url: string): string => url.split("?")[0];
const changeTime = (url: string): number | undefined => statSync(new URL(url), { throwIfNoEntry: false })?.ctimeMs;
const isLocal = (url: string): boolean =>
  url.startsWith("file:") &&
  !url.includes("/node_modules/") &&
  !url.startsWith(engineUrl) &&
  !url.startsWith(kernelUrl);

/** A file loads again when it or anything that it imports has changed. Other files keep their state. */
function renew(file: LocalFile): void {
  if (file.version === cellImports) return;
  file.version = cellImports;
  for (const importer of file.importers) renew(importer);
}

/** Node remembers a failure, but its cause may have gone without an edit: a missing file or package, say. */
function renewWithImports(failed: LocalFile): void {
  const reached = new Set([failed]);
  for (const importer of reached) {
    renew(importer);
    for (const file of files.values()) if (file.importers.has(importer)) reached.add(file);
  }
}

function renewEdited(): void {
  cellImports++;
  for (const [url, file] of files) {
    const changed = changeTime(url);
    if (changed !== file.changed) renew(file);
    file.changed = changed;
  }
}

/** The ways in which TypeScript's users name a local file. */
function spellings(specifier: string): string[] {
  if (!/^(\.|\/|file:)/.test(specifier)) return [specifier];
  const endings = [".ts", ".js", "/index.ts", "/index.js"].map((ending) => specifier + ending);
  return [specifier, specifier.replace(/\.(m?)js$/, ".$1ts"), ...endings];
}

export const initialize: InitializeHook<string> = (url) => {
  notebookUrl = url;
};

/**
 * A hook's work, which yields whatever the next hook returns and gets back its value. Node's two kinds of hooks differ
 * only in whether that is a promise, so both can run the same steps.
 */
type Steps<T> = Generator<T | Promise<T>, T, T>;
type ResolveArguments = Parameters<ResolveHook>;
type LoadArguments = Parameters<LoadHook>;

function* resolving(...[asked, context, next]: ResolveArguments): Steps<ResolveFnOutput> {
  const [fromCell, again] = FROM_CELL.exec(asked) ?? [];
  if (fromCell) renewEdited();
  const specifier = asked.replace(FROM_CELL, "");
  const parentURL = fromCell ? notebookUrl : context.parentURL;
  if (specifier === "broadhead") return { url: `${engineUrl}index.js`, shortCircuit: true };

  const importer = files.get(withoutQuery(parentURL ?? ""));
  if (parentURL && (fromCell || importer)) checkInstalled(specifier, parentURL);
  let found: ResolveFnOutput | undefined;
  let failure: unknown;
  for (const spelling of spellings(specifier)) {
    try {
      found ??= yield next(spelling, { ...context, parentURL });
    } catch (error) {
      failure ??= error;
    }
  }
  if (!found) throw failure;
  if (found.url.endsWith(".json")) found = { ...found, importAttributes: { type: "json" } };
  if (!isLocal(found.url) || found.url.includes("?") || !(fromCell || importer)) return found;

  const file = files.get(found.url) ?? { changed: changeTime(found.url), version: cellImports, importers: new Set() };
  files.set(found.url, file);
  if (importer) file.importers.add(importer);
  if (again) renewWithImports(file);
  return { ...found, url: `${found.url}?version=${file.version}` };
}

function* loading(...[url, context, next]: LoadArguments): Steps<LoadFnOutput> {
  if (!url.startsWith("file:") || !/\.m?ts$/.test(withoutQuery(url))) {
    const loaded = yield next(url, context);
    // What a CommonJS file requires is unseen here, so its own cache decides each time whether it runs again.
    const file = files.get(withoutQuery(url));
    if (file && loaded.format === "commonjs") file.changed = undefined;
    return loaded;
  }
  const path = fileURLToPath(url);
  const source = readFileSync(path, "utf8");
  const { transpileFile }: typeof Transpile = createRequire(import.meta.url)("../language/transpile.js");
  const { code, problem } = transpileFile(path, source);
  if (!problem) return { format: "module", source: code, shortCircuit: true };
  const { line, column } = positionAt(source, problem.offset);
  throw new SyntaxError(`${problem.message} (${path}:${line}:${column})`);
}

async function runAsync<T>(steps: Steps<T>): Promise<T> {
  let step = steps.next();
  while (!step.done) step = await Promise.resolve(step.value).then(steps.next.bind(steps), steps.throw.bind(steps));
  return step.value;
}

function runSync<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value as T);
  return step.value;
}

/** For `module.register`. */
export const resolve: ResolveHook = (...args) => runAsync(resolving(...args));
export const load: LoadHook = (...args) => runAsync(loading(...args));

const isRequire = (context: { conditions?: Iterable<string> }): boolean =>
  [...(context.conditions ?? [])].includes("require");

/** For `module.registerHooks`. These also see each `require`, which they leave to Node. */
export const inThreadHooks: { resolve: ResolveHook; load: LoadHook } = {
  resolve: (asked, context, next) =>
    isRequire(context) ? next(asked, context) : runSync(resolving(asked, context, next)),
  load: (url, context, next) => (isRequire(context) ? next(url, context) : runSync(loading(url, context, next))),
};

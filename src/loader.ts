// Loads the engine from one script, with V8's bytecode for it. Node would take a third of a second to find and read its
// modules one by one, and V8 would then compile each function during a user's first query. scripts/link-engine.js makes
// the script, and leaves in each module's place a file that takes its exports from here.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

type Exports = Readonly<Record<string, unknown>>;

const SCRIPT = new URL("engine.cjs", import.meta.url);
const BYTECODE = new URL("../../build/engine.bytecode", import.meta.url);

const source = readFileSync(SCRIPT, "utf8");
/**
 * The script's first line has its digest. V8 checks only the source's length and its own version and flags, and crashes on
 * bytecode from the same version for another processor. The heading's 64 bytes keep the bytecode after it aligned.
 */
const madeFor = [source.slice(0, source.indexOf("\n")), process.arch, process.version, process.execPath];
const heading = Buffer.from(createHash("sha256").update(madeFor.join("\n")).digest("hex"));

function keptBytecode(): Buffer | undefined {
  const kept = existsSync(BYTECODE) ? readFileSync(BYTECODE) : undefined;
  return kept?.subarray(0, heading.length).equals(heading) ? kept.subarray(heading.length) : undefined;
}

let script: Script | undefined;
let modules: Readonly<Record<string, () => Exports>> | undefined;

/** The exports of the module at this path within src/, which is evaluated if it has not been. */
export function load(path: string): Exports {
  if (!modules) {
    script = new Script(source, { filename: SCRIPT.href, cachedData: keptBytecode() });
    const metaOf = (own: string): object => ({ url: new URL(own, SCRIPT).href, resolve: import.meta.resolve });
    const exports = { modules: {} };
    script.runInThisContext()(exports, createRequire(SCRIPT), metaOf);
    modules = exports.modules;
  }
  return modules[path]();
}

/** Whether the engine was loaded from bytecode. Only the Node that made the bytecode uses it. */
export const usesBytecode = (): boolean => script?.cachedDataRejected === false;

/** Compiles every function, and keeps the bytecode. It is for a process that has not loaded the engine. */
export function keepBytecode(): void {
  setFlagsFromString("--no-lazy");
  const compiled = new Script(source, { filename: SCRIPT.href });
  setFlagsFromString("--lazy");
  const draft = new URL(`${BYTECODE.href}.${process.pid}`);
  writeFileSync(draft, Buffer.concat([heading, compiled.createCachedData()]));
  renameSync(draft, BYTECODE);
}

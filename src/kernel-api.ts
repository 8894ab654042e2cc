// What kernel/ needs from the engine besides its public API. Loading this file loads nothing heavy.

import { createRequire } from "node:module";

export { interruptBackground, interruptFlag } from "./device/interrupt.js";
export { setTableDisplayOptions, type TableDisplayOptions, withTableDisplayOptions } from "./display/options.js";
export { Plot } from "./display/plot-spec.js";
export { PREVIEW, type Preview } from "./display/preview.js";
export { BroadheadError, messageOf, nearestName, suggest } from "./errors.js";
export { toAwait } from "./frame/mistakes/arguments.js";
export { queryProgressShower, showProgressWith } from "./io/progress.js";
export { acceptConnections } from "./python/listen.js";
export type * from "./python/session.js";
export { showWarningsWith, warnOfDoubt } from "./warnings.js";

const require = createRequire(import.meta.url);

let engine: typeof import("./index.js") | undefined;

/** The public API, loaded on first use. */
export function loadEngine(): typeof import("./index.js") {
  engine ??= require("./index.js") as typeof import("./index.js");
  return engine;
}

/** The public API, only if something has loaded it. */
export function loadedEngine(): typeof import("./index.js") | undefined {
  return engine;
}

export function loadPython(): typeof import("./python/index.js") {
  loadEngine();
  return require("./python/index.js");
}

export function loadSql(): typeof import("./python/sql.js") {
  loadEngine();
  return require("./python/sql.js");
}

/** Makes the first query quicker, if the engine has launched a kernel, and says whether it has. */
export function rehearseQueries(): boolean {
  // Until then, a cell may still change the settings that the engine reads from the environment.
  if (!engine?.stats().launches) return false;
  (require("./cli/everyday/rehearsal.js") as typeof import("./cli/everyday/rehearsal.js")).rehearse();
  return true;
}

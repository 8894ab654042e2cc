// Imports, resolved from the notebook's folder.

import { statSync } from "node:fs";
import Module, { createRequire, isBuiltin } from "node:module";
import { loadEngine, suggest } from "../../src/kernel-api.js";
import { language } from "../language/client.js";
import { notebookUrl, packageFolder } from "../paths.js";
import { initialize, inThreadHooks } from "./hooks.js";
import { checkInstalled } from "./packages.js";

/** A local name, and the export that it stands for: null for the whole module. */
export type Binding = readonly [local: string, exported: string | null];
type Namespace = Record<string, unknown>;

const requireHere = createRequire(notebookUrl);
/** When each local CommonJS file was last changed, as of its loading. */
const changeTimes = new Map<string, number | undefined>();
const failed = new Set<string>();
let hooked = false;

/** CommonJS has a cache of its own, which the loader's hooks cannot reach. Any edit empties it of local files. */
function refreshCommonJs(): void {
  const local = Object.keys(requireHere.cache).filter(
    (file) => !/\/node_modules\/|\.node$/.test(file) && !file.startsWith(`${packageFolder}dist/`),
  );
  const changeTime = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ctimeMs;
  for (const file of local) if (!changeTimes.has(file)) changeTimes.set(file, changeTime(file));
  if (local.every((file) => changeTimes.get(file) === changeTime(file))) return;
  for (const file of local) delete requireHere.cache[file];
  changeTimes.clear();
}

export const requireFromNotebook: NodeJS.Require = Object.assign((specifier: string): unknown => {
  if (specifier === "broadhead") return loadEngine();
  checkInstalled(specifier, notebookUrl);
  refreshCommonJs();
  try {
    return requireHere(specifier);
  } finally {
    refreshCommonJs();
  }
}, requireHere);

/** Node 26 deprecates hooks on a thread of their own, and Node 20 has no others. */
function registerLoaderHooks(): void {
  const { registerHooks } = Module as { registerHooks?: (hooks: typeof inThreadHooks) => void };
  if (registerHooks && Number.parseInt(process.versions.node, 10) >= 26) {
    initialize(notebookUrl);
    registerHooks(inThreadHooks);
  } else Module.register("./hooks.js", import.meta.url, { data: notebookUrl });
}

export async function importFromNotebook(name: string | URL, options?: ImportCallOptions): Promise<Namespace> {
  const specifier = String(name);
  if (specifier === "broadhead") return loadEngine();
  if (isBuiltin(specifier)) return import(specifier);
  if (!hooked) {
    // The hooks have a cost, so they wait for the first import that needs them.
    registerLoaderHooks();
    process.setSourceMapsEnabled(true);
    hooked = true;
  }
  refreshCommonJs();
  try {
    return await import(`notebook${failed.delete(specifier) ? "-again" : ""}:${specifier}`, options);
  } catch (error) {
    failed.add(specifier);
    throw error;
  } finally {
    refreshCommonJs();
  }
}

/** A getter for each binding of an import statement, except those that are only types. */
export async function importBindings(
  specifier: string,
  attributes: ImportAttributes,
  bindings: readonly Binding[],
): Promise<Map<string, () => unknown>> {
  // Awaited here too, so that an error's stack leads back to the cell.
  const module = await importFromNotebook(specifier, { with: attributes });
  // Node finds only some of a CommonJS module's exports. The rest are on its default.
  const common: Namespace = typeof module.default === "string" ? {} : Object(module.default);
  const getters = new Map<string, () => unknown>();
  for (const [local, exported] of bindings) {
    if (exported === null) getters.set(local, () => module);
    else if (exported === "default" && common.__esModule && "default" in common)
      getters.set(local, () => common.default);
    else if (exported in module) getters.set(local, () => module[exported]);
    else if (exported in common) getters.set(local, () => common[exported]);
    else if (!(await language("exportsType", specifier, exported))) {
      const hint = suggest(exported, new Set([...Object.keys(module), ...Object.keys(common)]));
      throw new SyntaxError(`"${specifier}" has no export named "${exported}". ${hint}`);
    }
  }
  return getters;
}

// Links the engine's compiled modules into the one script that src/loader.ts loads.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { rolldown } from "rolldown";

/** The loader, and the programs that await at their top level, which a script cannot. */
const KEPT_APART = ["loader.js", "cli/main.js", "cli/trial.js", "python/serve.js"];
const ENTRY = "\0engine";

/** A running process may be reading the file, and one that is written again would look changed. */
export function replaceFile(path, text) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}

/** What stands in a module's place, for importers outside the script. */
function standIn(path, text, names) {
  const loader = posix.relative(posix.dirname(path), "loader.js").replace(/^(?!\.)/, "./");
  const lines = [
    `import { load } from "${loader}";`,
    ...(text.match(/^export \* from .*/gm) ?? []),
    `export const { ${names.filter((name) => name !== "*").join(", ")} } = load("${path}");`,
  ];
  return `${lines.join("\n")}\n`;
}

/** `paths` are those of the modules in the folder `from`. Each is still evaluated only when it is first imported. */
export async function linkEngine(from, paths, to) {
  const linked = paths.filter((path) => !KEPT_APART.includes(path));
  const table = linked.map((path) => `"${path}": () => require(${JSON.stringify(join(from, path))})`);
  const exported = new Map();
  const plugin = {
    name: "engine",
    resolveId: (id) => (id === ENTRY ? id : null),
    load: (id) => (id === ENTRY ? `export const modules = {${table.join(",\n")}};` : null),
    transform: (text, id) => text.replaceAll("import.meta", `metaOf("${relative(from, id)}")`),
    moduleParsed: ({ id, exports }) => void exported.set(relative(from, id), exports),
  };
  const external = (id) => /^[\w@]/.test(id);
  const bundle = await rolldown({ input: ENTRY, cwd: from, platform: "node", external, plugins: [plugin] });
  const { output } = await bundle.generate({ format: "cjs", codeSplitting: false, keepNames: true, comments: false });
  const script = `(function (exports, require, metaOf) {\n"use strict";\n${output[0].code}\n})\n`;
  replaceFile(join(to, "engine.cjs"), `// ${createHash("sha256").update(script).digest("hex")}\n${script}`);
  for (const path of paths) {
    const text = readFileSync(join(from, path), "utf8");
    replaceFile(join(to, path), linked.includes(path) ? standIn(path, text, exported.get(path)) : text);
  }
}

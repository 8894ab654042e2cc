// Builds the addon and the TypeScript, each only as far as it is out of date. An argument names one of the two:
// npm builds "typescript" before it packs, and "addon" where it installs. There, `--warm` also compiles the generic kernels.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { buildAddon } from "./build-addon.js";
import { missingForBuild } from "./prerequisites.js";
import { fail, filesIn, root } from "./shell.js";

const { resolve } = createRequire(import.meta.url);
const [only, option] = process.argv.slice(2);

function node(script, ...args) {
  execFileSync(process.execPath, [script, ...args], { cwd: root, stdio: "inherit" });
}

const isCheckout = existsSync(join(root, "src"));
if (isCheckout) (await import("./codec-sources.js")).copyCodecSources();
if (only !== "typescript") {
  const missing = missingForBuild();
  if (missing) fail(missing);
  buildAddon(root, (...args) => node(resolve("node-gyp/bin/node-gyp.js"), ...args));
}
if (only !== "addon") {
  node(resolve("typescript/bin/tsc"), "--noCheck");
  const { linkEngine, replaceFile } = await import("./link-engine.js");
  const compiled = (...folders) => filesIn(folders, /(?<!\.d)\.ts$/).map((path) => path.replace(/ts$/, "js"));
  const modules = join(root, "build/modules");
  const inEngine = compiled("src").map((path) => relative("src", path));
  await linkEngine(join(modules, "src"), inEngine, join(root, "dist/src"));
  for (const path of compiled("kernel", "bench"))
    replaceFile(join(root, "dist", path), readFileSync(join(modules, path), "utf8"));
}
// Bytecode suits only one version of Node, so it is made where the package is installed, as the addon is.
if (existsSync(join(root, "dist/src/loader.js"))) (await import("#src/loader.js")).keepBytecode();
if (only !== "addon") node(join(root, "scripts/generate-methods.js"));
// An installed package comes with its TypeScript built. In a checkout, `npm run setup` compiles the kernels.
if (option === "--warm" && !isCheckout) (await import("#src/cli/warm.js")).warmOnce();

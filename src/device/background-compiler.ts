// The process behind background.ts. A kernel that fails to compile is left out, and generic kernels go on doing its work.
// The process ends with its parent, once the compilations that it has begun are in the cache.

import { availableParallelism } from "node:os";
import type { Job } from "./background.js";
import { compileInto } from "./compile.js";
import type { Compiler, CompilerRecipe } from "./device.js";
import { DiskCache } from "./disk-cache.js";
import { hostCompiler } from "./host-compiler.js";
import { openMetal } from "./metal.js";
import { assembleUnits } from "./module.js";
import { nvrtcCompiler } from "./nvrtc.js";

type Compiles = Pick<Compiler, "compile">;

function compilerFor(recipe: CompilerRecipe): Compiles {
  if (recipe.kind === "host") return hostCompiler(recipe.flags);
  return recipe.kind === "nvrtc" ? nvrtcCompiler(recipe.target) : openMetal().compiler;
}

const compilers = new Map<string, Compiles>();
let jobs: Job[] = [];

const targetOf = ({ recipe, folder }: Job): string => JSON.stringify([recipe, folder]);

function compileSome(): void {
  const [{ recipe, folder }] = jobs;
  const target = targetOf(jobs[0]);
  // One core is left to the user's queries, which a low priority does not shield from a busy neighbour's use of the caches.
  const taken = jobs.filter((job) => targetOf(job) === target).slice(0, Math.max(1, availableParallelism() - 1));
  jobs = jobs.filter((job) => !taken.includes(job));
  const compiler = compilers.get(target) ?? compilerFor(recipe);
  compilers.set(target, compiler);
  const cache = new DiskCache(folder);
  const missing = taken.filter(({ key }) => !cache.find(key));
  const sources = missing.map(({ key, prelude, unit }) => ({ keys: [key], text: assembleUnits(prelude, [unit]) }));
  if (sources.length > 0) compileInto(cache, compiler, sources);
  process.send?.(taken.map(({ key }) => key));
  if (jobs.length > 0) setTimeout(compileSome);
}

process.on("disconnect", () => process.exit());
process.on("message", (job: Job) => {
  if (jobs.push(job) === 1) setTimeout(compileSome);
});

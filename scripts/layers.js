// Checks that imports point down the engine's layers only.

import { posix } from "node:path";
import ts from "typescript";

/** From the top. Entries of one row may import each other. Any other file directly in src/ lies below them all. */
const LAYERS = [
  ["index", "kernel-api", "cli"],
  ["api", "python"],
  ["frame", "display"],
  ["exec"],
  ["optimizer"],
  ["plan"],
  ["io"],
  ["functions"],
  ["primitives"],
  ["arrow"],
  ["device"],
];
const KERNEL_DOORS = ["src/index", "src/kernel-api"];

/** -1 for a folder that has no place in the list. */
function layerOf(path) {
  const [, part, inside] = path.split("/");
  const layer = LAYERS.findIndex((row) => row.includes(part));
  return layer >= 0 || inside ? layer : LAYERS.length;
}

function complaint(from, to) {
  if (from.startsWith("kernel/")) {
    if (to.startsWith("kernel/") || KERNEL_DOORS.includes(to)) return undefined;
    return "the kernel reaches the engine only through src/index.ts and src/kernel-api.ts";
  }
  if (!to.startsWith("src/")) return "the engine imports nothing from outside src/";
  if (layerOf(from) < 0 || layerOf(to) < 0) return "a new folder needs a place in scripts/layers.js";
  return layerOf(to) < layerOf(from) ? "that is a higher layer" : undefined;
}

function targetOf(file, specifier) {
  if (specifier === "broadhead") return "src/index.js";
  if (specifier.startsWith("#")) return specifier.slice(1);
  return specifier.startsWith(".") ? posix.join(posix.dirname(file), specifier) : undefined;
}

/** A line for each import of this source file, dynamic and type-only ones included, that breaks the order. */
export function layerFaults(file, text) {
  const stem = (path) => path.replace(/(\.d)?\.[cm]?[jt]s$/, "");
  return ts.preProcessFile(text).importedFiles.flatMap(({ fileName }) => {
    const target = targetOf(file, fileName);
    const reason = target && complaint(stem(file), stem(target));
    return reason ? [`${file} imports ${target}, but ${reason}.`] : [];
  });
}

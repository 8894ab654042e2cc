// Reads the files of shaders/: what they include, their argument struct and their entry points.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./addon.js";
import type { Entry } from "./device.js";

export interface ShaderFile {
  /** The path within shaders/, with its extension. */
  readonly path: string;
  readonly includes: readonly string[];
  /** The text with its `#include` lines blanked, so that line numbers hold. */
  readonly text: string;
}

const INCLUDE = /^#include "(.+)"$/gm;
const files = new Map<string, ShaderFile>();

export function parseShader(path: string, source: string): ShaderFile {
  return { path, includes: [...source.matchAll(INCLUDE)].map((match) => match[1]), text: source.replace(INCLUDE, "") };
}

export function shaderFile(path: string): ShaderFile {
  let file = files.get(path);
  if (!file) {
    file = parseShader(path, readFileSync(join(packageRoot, "shaders", path), "utf8"));
    files.set(path, file);
  }
  return file;
}

/** The text of the files and of all that they include, each once and after what it needs. */
export function withIncludes(paths: Iterable<string>, seen: Set<string> = new Set()): string {
  let text = "";
  for (const path of paths) {
    if (seen.has(path)) continue;
    seen.add(path);
    const file = shaderFile(path);
    text += `${withIncludes(file.includes, seen)}#line 1 "${path}"\n${file.text}\n`;
  }
  return text;
}

/** A kernel file, cut where generated members and generated code go. */
export interface KernelFile extends ShaderFile {
  /** Up to the closing brace of `struct Args`. */
  readonly head: string;
  /** After that brace. */
  readonly tail: string;
  /** The declarations in `struct Args`. */
  readonly members: readonly string[];
  readonly entries: readonly { name: string; per: Entry["per"]; shared?: string }[];
}

const kernelFiles = new Map<string, KernelFile>();

export function kernelFile(path: string): KernelFile {
  const file = kernelFiles.get(path) ?? cutKernelFile(shaderFile(path));
  kernelFiles.set(path, file);
  return file;
}

function cutKernelFile(file: ShaderFile): KernelFile {
  const args = /^struct Args \{([^}]*)\};$/m.exec(file.text);
  if (!args) throw new Error(`${file.path} declares no struct Args.`);
  const end = args.index + args[0].length;
  const members = args[1].replace(/\/\/.*/g, "").split(";");
  const entries = [...file.text.matchAll(/^PER_(ITEM|THREAD|TASK) (\w+)\(([^)]*)\)/gm)].map(
    ([, per, name, parameters]) => ({
      name,
      per: per.toLowerCase() as Entry["per"],
      shared: /threadgroup (\w+)&/.exec(parameters)?.[1],
    }),
  );
  return {
    ...file,
    head: file.text.slice(0, end - 2),
    tail: file.text.slice(end),
    members: members.map((member) => member.trim()).filter(Boolean),
    entries,
  };
}

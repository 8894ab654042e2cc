// A module is one kernel file made concrete: with its type names, its constants and any generated code.

import { layOut, type Member, type StructLayout } from "./arguments.js";
import type { Dialect, Entry } from "./device.js";
import { digest } from "./digest.js";
import { type KernelFile, kernelFile, parseShader, shaderFile, withIncludes } from "./shader-file.js";

export interface GeneratedSource {
  readonly includes: readonly string[];
  /** Text that goes before the file. */
  readonly types: string;
  /** Declarations added to `struct Args`. */
  readonly members: readonly string[];
  /** Text that goes after `struct Args`. */
  readonly code: string;
}

export interface ModuleOptions {
  /** Type names for the file to use. */
  readonly types?: Readonly<Record<string, string>>;
  /** Compile-time numbers for the file to use. Each combination is compiled apart, so no user's value belongs here. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
}

export interface Module {
  /** A digest of its text and of all that it includes. */
  readonly id: string;
  readonly file: KernelFile;
  readonly includes: readonly string[];
  /** Everything but the includes and the entry points. */
  readonly body: string;
  readonly layout: StructLayout;
  /** The file's own members of `struct Args`, which come first. `items` and the generated ones follow. */
  readonly ownMembers: ReadonlyMap<string, Member>;
}

const fileDigests = new Map<string, string>();

/** Of the file and all that it includes. Files are most of a module's text, and many modules have the same ones. */
function digestOfFile(path: string): string {
  let known = fileDigests.get(path);
  if (!known) {
    const { includes, text } = shaderFile(path);
    known = digest([path, ...includes.map(digestOfFile), text].join("\0"));
    fileDigests.set(path, known);
  }
  return known;
}

export function buildModule(path: string, options: ModuleOptions, generated?: GeneratedSource): Module {
  const file = kernelFile(path);
  const { types = {}, constants = {} } = options;
  const added = ["uint items", ...(generated?.members ?? [])];
  const before = [
    generated?.types ?? "",
    ...Object.entries(types).map(([name, type]) => `typedef ${type} ${name};`),
    ...Object.entries(constants).map(([name, value]) => `enum : uint { ${name} = ${Number(value)} };`),
  ].join("\n");
  const within = [...added.map((member) => `  ${member};`), "};", generated?.code ?? ""].join("\n");
  const includes = [...file.includes, ...(generated?.includes ?? [])];
  const layout = layOut([...file.members, ...added], types);
  const ownMembers = new Map(layout.members.slice(0, file.members.length).map((member) => [member.name, member]));
  return {
    id: digest([digestOfFile(path), ...includes.map(digestOfFile), before, within].join("\0")),
    file,
    includes,
    layout,
    ownMembers,
    // Only a module that must be compiled needs its text.
    get body(): string {
      const { head, tail } = file;
      const resume = `#line ${head.split("\n").length} "${path}"`;
      const text = [before, `#line 1 "${path}"`, head, `#line 1 "generated"`, within, resume, tail].join("\n");
      // Modules share compilations, so none may leave a macro behind.
      return text + [...text.matchAll(/^#define (\w+)/gm)].map(([, name]) => `\n#undef ${name}`).join("");
    },
  };
}

export function symbolOf(module: Module, entry: string): string {
  return `${entry}_${module.id}`;
}

/** A dialect's prelude and the common one, as text. `seen` gains the files used. */
export function preludeOf(prelude: string, seen: Set<string> = new Set()): string {
  const before = prelude.split(/^(#include ".+")$/m);
  const parts = before.map((part, i) => (i % 2 ? withIncludes(parseShader("", part).includes, seen) : part));
  return parts.join("") + withIncludes(["prelude/base.metal"], seen);
}

/** A module's part of a compilation for one dialect, with its includes not yet read. */
export interface Unit {
  readonly includes: readonly string[];
  readonly text: string;
}

export function unitOf(dialect: Dialect, module: Module): Unit {
  const space = `module_${module.id}`;
  const entries = module.file.entries.map(
    ({ name, per, shared }): Entry => ({
      symbol: symbolOf(module, name),
      callee: `${space}::${name}`,
      args: `${space}::Args`,
      per,
      shared: shared && `${space}::${shared}`,
    }),
  );
  const parts = [
    `namespace ${space} {\n${module.body}\n}\n#line 1 "entry points"`,
    `static_assert(sizeof(${space}::Args) <= ${module.layout.words * 4}, "Args is laid out as the host fills it");`,
    ...entries.map((entry) => dialect.entryPoint(entry)),
  ];
  return { includes: module.includes, text: parts.join("\n") };
}

export function assembleUnits(prelude: string, units: readonly Unit[]): string {
  const seen = new Set<string>();
  const parts = [
    preludeOf(prelude, seen),
    ...units.flatMap(({ includes, text }) => [withIncludes(includes, seen), text]),
  ];
  return `${parts.join("\n")}\n`;
}

/** The whole text of one compilation. */
export function assemble(dialect: Dialect, modules: readonly Module[]): string {
  return assembleUnits(
    dialect.prelude,
    modules.map((module) => unitOf(dialect, module)),
  );
}

// TypeScript to JavaScript. This file is slow to load, so the main thread loads it only to import a TypeScript file.

import { createRequire } from "node:module";
import type * as TypeScript from "typescript";

// An `import` would first scan all nine megabytes for their exports.
export const ts: typeof TypeScript = createRequire(import.meta.url)("typescript");

export interface Problem {
  readonly message: string;
  readonly offset: number;
}

export interface Transpiled {
  readonly code: string;
  readonly map: string;
  /** The first syntax error. */
  readonly problem?: Problem;
}

export const TARGET: TypeScript.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.ESNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
};

export function problemOf({ messageText, start = 0 }: TypeScript.Diagnostic): Problem {
  return { message: ts.flattenDiagnosticMessageText(messageText, "\n"), offset: start };
}

export function parseCell(source: string): TypeScript.SourceFile {
  return ts.createSourceFile("cell.ts", source, ts.ScriptTarget.Latest);
}

function transpile(fileName: string, source: string, options: TypeScript.CompilerOptions): Transpiled {
  const compilerOptions = { ...TARGET, ...options };
  const output = ts.transpileModule(source, { fileName, compilerOptions, reportDiagnostics: true });
  const [problem] = (output.diagnostics ?? []).map(problemOf);
  return { code: output.outputText, map: output.sourceMapText ?? "", problem };
}

/** `merged` names the enums and namespaces, which merge with any earlier value of their variable. */
export function transpileCell(source: string): Transpiled & { merged: string[] } {
  const merged = parseCell(source)
    .statements.filter((node) => ts.isEnumDeclaration(node) || ts.isModuleDeclaration(node))
    .map(({ name }) => name.text);
  // An import that this cell does not use is there for later cells.
  return { ...transpile("cell.ts", source, { sourceMap: true, verbatimModuleSyntax: true }), merged };
}

export function transpileFile(path: string, source: string): Transpiled {
  return transpile(path, source, { inlineSourceMap: true });
}

/** Code is incomplete when its first fault is that it ends. */
export function completeness(source: string): "complete" | "incomplete" | "invalid" {
  const { problem } = transpileCell(source);
  if (!problem) return "complete";
  if (/^Unterminated (string|regular)/.test(problem.message)) return "invalid";
  const end = source.trimEnd().length;
  return problem.offset >= end ||
    (problem.offset === end - 1 && /[^)\]}]$/.test(source.trimEnd()) && /expected/.test(problem.message))
    ? "incomplete"
    : "invalid";
}

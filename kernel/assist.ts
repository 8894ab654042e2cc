// complete_request, inspect_request and is_complete_request. Jupyter's cursor counts code points; offsets here count
// UTF-16 units, as JavaScript does.

import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { MimeBundle } from "../src/kernel-api.js";
import { parseIfPlain, wordsIn } from "./cells/syntax.js";
import { variables } from "./cells/variables.js";
import { columnsInChain, isFrame } from "./columns.js";
import { language } from "./language/client.js";
import type { Match } from "./language/questions.js";
import { HELP, MAGICS, readMagics } from "./magics.js";
import { runningPython, startPython } from "./python.js";
import type { Json } from "./wire/protocol.js";

const NAME = String.raw`[\p{ID_Continue}$]`;
/** A dotted path that ends the text, and the last part of it. */
const PATH = new RegExp(String.raw`(?<!${NAME})((?:${NAME}+\??\.)*)(${NAME}*)$`, "u");

/** What stands before a string that names a file, or a module. */
const BEFORE_PATH = /\b(?:read|scan|write|open|stat|chdir|exists)\w*\(\s*(?:\[[^\]]*)?$/;
const BEFORE_MODULE = /\b(?:from|import|(?:import|require)\s*\()\s*$/;
const MOST_PATHS = 500;
/** JupyterLab drops completions that take a second. */
const PATIENCE_MS = 600;

let hasCompleted = false;

const codePoints = (text: string): number => [...text].length;

function offsetOf({ code, cursor_pos }: Json): number {
  const points = [...(code as string)];
  return points.slice(0, typeof cursor_pos === "number" ? Math.max(0, cursor_pos) : undefined).join("").length;
}

/** The string literal that is still open at the end of the line, if any. */
function openString(line: string): { quote: string; text: string } | undefined {
  const last = [...line.matchAll(/\/\/.*|(["'`])((?:\\.|(?!\1)[^\\])*)(\1?)/g)].at(-1);
  if (!last?.[1] || last[3] || (last[1] === "`" && /\$\{[^}]*$/.test(last[2]))) return undefined;
  return { quote: last[1], text: last[2] };
}

/** The columns of the tables that the cell names, or of all tables if it names none. */
function columnsInCell(code: string): string[] {
  const tables = variables.names().filter((name) => isFrame(variables.get(name)));
  const words = wordsIn(code);
  const named = tables.filter((name) => words.has(name));
  return (named.length > 0 ? named : tables).flatMap((name) => {
    try {
      return (variables.get(name) as { columnNames: string[] }).columnNames;
    } catch {
      return []; // It has been disposed.
    }
  });
}

/** The files and folders whose paths begin with this text. Hidden ones come only after their dot. */
function paths(text: string): Match[] {
  const folder = text.slice(0, text.lastIndexOf("/") + 1);
  const begun = text.slice(folder.length);
  try {
    return readdirSync(folder || ".")
      .filter((name) => name.startsWith(begun) && (begun !== "" || !name.startsWith(".")))
      .slice(0, MOST_PATHS)
      .map((name) => folder + name)
      .map((path) => ({
        text: statSync(path, { throwIfNoEntry: false })?.isDirectory() ? `${path}/` : path,
        type: "path",
      }));
  } catch {
    return []; // There is no such folder, or it cannot be read.
  }
}

/** What the string that is open at `offset` may name: a file, or a column. */
function namesInString(code: string, offset: number, { quote, text }: { quote: string; text: string }): Match[] {
  const escaped = ({ text: name, type }: Match): Match => ({
    type,
    text: JSON.stringify(name)
      .slice(1, -1)
      .replace(quote === "`" ? /`|\$(?=\{)/g : /'/g, (sign) => (quote === '"' ? sign : `\\${sign}`)),
  });
  const before = code.slice(0, offset - text.length - 1);
  if (BEFORE_MODULE.test(before)) return text.startsWith(".") ? paths(text).map(escaped) : [];
  if (BEFORE_PATH.test(before)) return paths(text).map(escaped);
  const chained = columnsInChain(code.slice(0, offset), quote);
  const columns = (chained ?? columnsInCell(code)).map((name) => escaped({ text: name, type: "column" }));
  // Any other string may hold a path too, once it has begun like one that exists.
  const mayBePath = !chained && text !== "" && !columns.some((column) => column.text.startsWith(text));
  return mayBePath ? paths(text).map(escaped) : columns;
}

/** The members of the value at a path such as `a.b.`, for values that have no type. No getter is run below the root. */
function liveMembers(path: string): Match[] {
  const [root, ...steps] = path.split(/\??\./).slice(0, -1);
  let value = variables.get(root);
  for (const step of steps) value = value == null ? undefined : Object.getOwnPropertyDescriptor(value, step)?.value;
  const names: string[] = [];
  for (let holder = value; holder != null && holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    // Listing the keys of a long array or string would take for ever.
    const indexed =
      typeof holder === "string" || ArrayBuffer.isView(holder) || (Array.isArray(holder) && holder.length > 0);
    if (!indexed) for (const name of Object.getOwnPropertyNames(holder)) names.push(name);
  }
  return names.filter((name) => wordsIn(name).has(name)).map((text) => ({ text, type: "property" }));
}

/** The language service's matches. While it is still loading, `live` ones that fit are better than a late answer. */
async function typedMatches(code: string, offset: number, prefix: string, live: Match[]): Promise<Match[]> {
  const typed = language("complete", code, offset, prefix).finally(() => {
    hasCompleted = true;
  });
  if (hasCompleted || !live.some(({ text }) => text.startsWith(prefix))) return typed;
  return Promise.race([typed, sleep(PATIENCE_MS, [])]);
}

/** Loads the language service and the types that most cells use, ahead of the first Tab. */
export function prepareCompletion(): void {
  const code = "bh.table({}).";
  typedMatches(code, code.length, "", []).catch(() => {});
}

/** The text before the cursor that a match replaces, and candidates for it. */
async function completeTypeScript(code: string, offset: number): Promise<[prefix: string, Match[]]> {
  const line = code.slice(code.lastIndexOf("\n", offset - 1) + 1, offset);
  const string = openString(line);
  if (string) {
    const names = namesInString(code, offset, string);
    return [string.text, [...names, ...(await typedMatches(code, offset, string.text, names))]];
  }
  const [whole, path, prefix] = PATH.exec(line) as string[];
  if (path === "py.") {
    const names = (await runningPython()?.names()) ?? [];
    return [prefix, names.map((text) => ({ text, type: "variable" }))];
  }
  const isMember = path !== "" || /\.\s*$/.test(line.slice(0, line.length - whole.length));
  const globals = (): Match[] =>
    [...variables.names(), ...Object.getOwnPropertyNames(globalThis)]
      .filter((name) => /^[\w$]+$/.test(name) && !name.startsWith("__"))
      .map((text) => ({ text, type: "variable" }));
  const live = path ? liveMembers(path) : isMember || hasCompleted ? [] : globals();
  const typed = await typedMatches(code, offset, prefix, live);
  return [prefix, typed.length === 0 ? live : typed];
}

/** TypeScript's tables and their columns, or after a dollar sign its variables. */
function completeSql(source: string, offset: number): [prefix: string, Match[]] {
  const [, dollar, prefix] = /(\$?)(\p{ID_Continue}*)$/u.exec(source.slice(0, offset)) as string[];
  const names = variables.names().filter((name) => dollar || isFrame(variables.get(name)));
  const columns = dollar ? [] : columnsInCell(source);
  const matches = (texts: string[], type: string): Match[] => texts.map((text) => ({ text, type }));
  return [prefix, [...matches(columns, "column"), ...matches(names, "variable")]];
}

export async function complete(content: Json): Promise<Json> {
  const source = content.code as string;
  const offset = offsetOf(content);
  const cell = readMagics(source);
  let [start, end] = [0, codePoints(source.slice(0, offset))];
  let found: Match[];
  const magic = /(?<=^(?:\s*%%time\s*\n)?\s*)%%\w*$/.exec(source.slice(0, offset))?.[0];
  if (magic) {
    start = end - magic.length;
    found = MAGICS.filter((text) => text.startsWith(magic)).map((text) => ({ text, type: "magic" }));
  } else if (cell.language === "python") {
    const skipped = codePoints(source.slice(0, cell.start));
    const result = await (await startPython()).complete(cell.code, Math.max(0, end - skipped));
    [start, end] = [result.cursorStart + skipped, result.cursorEnd + skipped];
    found = result.matches.map((text, i) => ({ text, type: result.types[i] }));
  } else {
    const [prefix, candidates] =
      cell.language === "sql" ? completeSql(source, offset) : await completeTypeScript(cell.code, offset);
    start = end - codePoints(prefix);
    found = candidates.filter(({ text }) => text.startsWith(prefix));
  }
  const matches = [...new Map(found.map((match) => [match.text, match])).values()];
  return {
    status: "ok",
    matches: matches.map(({ text }) => text),
    cursor_start: start,
    cursor_end: end,
    metadata: { _jupyter_types_experimental: matches.map((match) => ({ start, end, ...match })) },
  };
}

async function explainPython(code: string, offset: number, detail: 0 | 1): Promise<MimeBundle | undefined> {
  const { found, data } = await (await startPython()).inspect(code, codePoints(code.slice(0, offset)), detail);
  return found ? data : undefined;
}

/** What is known of the name or call at `offset`. */
export async function explanation(source: string, offset: number, detail: 0 | 1): Promise<MimeBundle | undefined> {
  const { language: written, code, start } = readMagics(source);
  if (written === "sql") return undefined;
  if (written === "python") return explainPython(code, Math.max(0, offset - start), detail);
  const wordEnd = offset + (new RegExp(`^${NAME}*`, "u").exec(code.slice(offset)) as string[])[0].length;
  const [, path, name] = PATH.exec(code.slice(code.lastIndexOf("\n", offset - 1) + 1, wordEnd)) as string[];
  if (path === "py." && runningPython()) return explainPython(name, name.length, detail);
  const found = await language("explain", code, offset);
  if (!found) return undefined;
  const { signature, documentation } = found;
  return {
    "text/plain": `${signature}\n\n${documentation}`.trim(),
    "text/markdown": `~~~typescript\n${signature}\n~~~\n${documentation}`,
  };
}

export async function inspect(content: Json): Promise<Json> {
  const data = await explanation(content.code as string, offsetOf(content), content.detail_level === 1 ? 1 : 0);
  return { status: "ok", found: data !== undefined, data: data ?? {}, metadata: {} };
}

export async function isComplete(content: Json): Promise<Json> {
  const { language: written, code, fault } = readMagics(content.code as string);
  if (fault) return { status: "invalid" };
  if (code !== content.code && !code.trim()) return { status: "incomplete", indent: "" };
  if (written === "sql")
    return /(?:;|\n\s*\n)\s*$/.test(code) ? { status: "complete" } : { status: "incomplete", indent: "" };
  if (written === "python") return { ...(await (await startPython()).isComplete(code)) };
  const status = parseIfPlain(code) || HELP.test(code) ? "complete" : await language("completeness", code);
  if (status !== "incomplete") return { status };
  const line = code.trimEnd().split("\n").at(-1) as string;
  return { status, indent: line.slice(0, line.search(/\S/)) + (/[{([]$/.test(line) ? "  " : "") };
}

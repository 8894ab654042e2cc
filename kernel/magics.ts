// The lines at the top of a cell that say how to run it.

import { suggest } from "../src/kernel-api.js";
import { parseIfPlain } from "./cells/syntax.js";
import { variables } from "./cells/variables.js";

export const MAGICS = ["%%python", "%%sql", "%%time"];
/** `name?` and `?name` open the pager. */
export const HELP = /^\s*(?:\?{1,2}([\p{ID_Continue}$.]+)|([\p{ID_Continue}$.]+)\?{1,2})\s*$/u;

export interface Cell {
  readonly language: "typescript" | "python" | "sql";
  readonly timed: boolean;
  /** TypeScript has blanks in place of the magics, so that its positions hold. Python and SQL start after them. */
  readonly code: string;
  /** Where `code` starts in the cell. */
  readonly start: number;
  /** The variable that takes the result of SQL. */
  readonly result?: string;
  /** Why the cell cannot run. */
  readonly fault?: string;
}

/** Blank lines and comments of either language, which may stand above a magic. */
const COMMENTS = /^(?:\s*(?:(?:\/\/|#).*\r?\n|\/\*(?:(?!\*\/)[\s\S])*\*\/))*/;
const KEYWORDS = /^(?:true|false|null|this|new|typeof|void|delete|await|async|function|class|import)$/;

const commentsIn = (text: string): number => (COMMENTS.exec(text) as string[])[0].length;

/** Tells `!ls` from `!done`. It is a command unless it reads as the negation of something that exists. */
function isShellCommand(code: string): boolean {
  if (/^\s*!{1,2}\s*(?:\.{0,2}|~)\//.test(code)) return !parseIfPlain(code);
  const [, name, rest] = /^\s*!{1,2}\s*([A-Za-z_][\w$]*)(.*)/.exec(code) ?? [];
  if (name === undefined || KEYWORDS.test(name)) return false;
  if (!variables.has(name) && !(name in globalThis)) return !/^\p{ID_Continue}/u.test(rest);
  // A variable may have a command's name, as in `!df -h`.
  return /^ +(?:--?[A-Za-z]|(?!(?:in|instanceof|as|satisfies)\b)[\w"'])/.test(rest);
}

/** What IPython's `%load` and its like have made, as a cell of this kernel. */
export function asCell(text: string): string {
  return /^# %load .*\.[cm]?[jt]s["']?\s*\n/.test(text) ? `//${text.slice(1)}` : `%%python\n${text}`;
}

function sqlCell(source: string, start: number, result: string, timed: boolean): Cell {
  const isName = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(result) && parseIfPlain(`let ${result}`);
  const fault =
    result && !isName
      ? "%%sql takes only a variable's name for its result. Begin the query on the next line."
      : undefined;
  return { language: "sql", timed, code: source.slice(start), start, result: result || undefined, fault };
}

export function readMagics(source: string): Cell {
  let start = 0;
  let timed = false;
  for (;;) {
    const above = commentsIn(source.slice(start));
    const [line, magic, rest] = /^\s*(%%\S*)(.*)(?:\r?\n|$)/.exec(source.slice(start + above)) ?? [];
    if (line === undefined) break;
    let fault: string | undefined;
    if (!MAGICS.includes(magic)) fault = `There is no cell magic ${magic}. ${suggest(magic, MAGICS)}`;
    else if (magic === "%%sql") return sqlCell(source, start + above + line.length, rest.trim(), timed);
    else if (rest.trim()) fault = `${magic} takes no arguments. Begin the code on the next line.`;
    start += above + line.length;
    if (fault || magic === "%%python") return { language: "python", timed, code: source.slice(start), start, fault };
    timed = true;
  }
  const code = source.slice(start);
  const first = start + commentsIn(code);
  const lines = source.slice(first);
  // No TypeScript begins with a percent sign, so `%pip` and its like can only be meant for IPython.
  if (/^\s*%\w/.test(lines) || isShellCommand(lines)) return { language: "python", timed, code: lines, start: first };
  return { language: "typescript", timed, code: source.slice(0, start).replace(/\S/g, " ") + code, start: 0 };
}

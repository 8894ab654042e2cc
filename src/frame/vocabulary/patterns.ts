// JavaScript's regular expressions in RE2's syntax, which the string functions take.

import { types as kinds } from "node:util";
import { BroadheadError } from "../../errors.js";
import { declarations } from "../../functions/index.js";
import { camelCase, type GivenOptions } from "../../functions/options.js";

/** What `\s` matches in JavaScript. RE2's has only ASCII. */
const SPACES = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NOT_SPACES = String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const ANY = String.raw`\x00-\x{10ffff}`;

const ESCAPE = String.raw`\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[\da-fA-F]{4}|[upP]\{[^}]*\}|c[a-zA-Z]|.)`;
const TOKENS = new RegExp(String.raw`${ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]|\.`, "gs");
const CLASS_TOKENS = new RegExp(String.raw`${ESCAPE}|\[`, "gs");

export const isRegExp: (value: unknown) => value is RegExp = kinds.isRegExp;

/** The expression as RE2 must be given it to match the same. */
export function patternOf(caller: string, regex: RegExp): string {
  const refuse = (what: string): never => {
    throw new BroadheadError(
      "unsupported",
      `${caller}: ${regex} has ${what}, which the engine's patterns cannot have.`,
    );
  };
  const character = (code: number | undefined): string => `\\x{${code?.toString(16)}}`;
  const escaped = (token: string, inClass: boolean): string => {
    const letter = token[1];
    if (letter === "s" || letter === "S") {
      const members = letter === "s" ? SPACES : NOT_SPACES;
      return inClass ? members : `[${members}]`;
    }
    if (/[1-9k]/.test(letter)) return refuse("a back reference");
    if (token[2] === "{" && !regex.unicode) return refuse(`${token} without the flag u`);
    if (letter === "p" || letter === "P") return token.replace(/\w+=/, "");
    if (letter === "u" && token[2] === "{") return `\\x${token.slice(2)}`;
    if (letter === "u" && token.length > 2) return character(JSON.parse(`"${token}"`).codePointAt(0));
    if (letter === "c" && token.length > 2) return character(token.charCodeAt(2) % 32);
    if (letter === "b" && inClass) return character(8);
    // JavaScript reads any other escaped letter as itself, where RE2 may see an anchor or a quotation.
    return /\P{ASCII}|(?![bBdDwWfnrtvx])[a-zA-Z]/u.test(letter) ? letter : token;
  };
  const translated = (token: string): string => {
    if (token === ".") return regex.dotAll ? `[${ANY}]` : String.raw`[^\n\r\x{2028}\x{2029}]`;
    if (token[0] === "(") return refuse("a lookahead or a lookbehind");
    if (token[0] === "\\") return escaped(token, false);
    if (token === "[]" || token === "[^]") return `[${token === "[]" ? "^" : ""}${ANY}]`;
    return `[${token.slice(1).replace(CLASS_TOKENS, (inner) => (inner === "[" ? "\\[" : escaped(inner, true)))}`;
  };
  const [flag] = /[yv]/.exec(regex.flags) ?? [];
  if (flag) refuse(`the flag ${flag}`);
  const flags = regex.flags.replace(/[^im]/g, "");
  return `${flags && `(?${flags})`}${regex.source.replace(TOKENS, translated)}`;
}

/** JavaScript's `$1`, `$&` and `$$` as RE2 spells them. */
function replacementOf(caller: string, text: string): string {
  return text.replace(/\$(?:[$&1-9`']|<\w+>)|\\/g, (token) => {
    if (token === "\\" || token === "$$") return token === "$$" ? "$" : "\\\\";
    if (/[&\d]/.test(token[1])) return `\\${token[1].replace("&", "0")}`;
    throw new BroadheadError(
      "unsupported",
      `${caller}: a replacement cannot have ${token}. Write $1 for the first group.`,
    );
  });
}

/** A call whose pattern is a RegExp, as a call of the function's twin for regular expressions. Others stay as they are. */
export function withTextPattern(name: string, options?: GivenOptions): [string, GivenOptions | undefined] {
  const { pattern, replacement } = options ?? {};
  if (!isRegExp(pattern) || !declarations.get(name)?.options?.fields.pattern) return [name, options];
  const [caller, twin] = [camelCase(name), name.includes("_regex") ? name : `${name}_regex`];
  if (!declarations.has(twin))
    throw new BroadheadError("type", `${caller} takes text, not a RegExp. For a RegExp, use contains(${pattern}).`);
  const rewritten = typeof replacement === "string" ? { replacement: replacementOf(caller, replacement) } : {};
  return [twin, { ...options, pattern: patternOf(caller, pattern), ...rewritten }];
}

// A regular expression in RE2's syntax: parsed by re2js, and matched on the device where its automata are small enough.

import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { showValue } from "../../arrow/infer.js";
import { types } from "../../arrow/type.js";
import { DataBuffer, lasting } from "../../device/buffer.js";
import { BroadheadError, messageOf } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { apply, materialised, position, type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { checkPatternSize } from "../pattern-size.js";
import { automataOf, type Program } from "./automaton.js";
import { mapOnHost } from "./host-rows.js";

const MOST_KEPT = 64;

/** A match's start and end in bytes, and then each group's, which are -1 if it took no part. */
export type Bounds = number[];

const library = (): { RE2JS: typeof RE2JS } => createRequire(import.meta.url)("re2js");

const compiled = new Map<string, Regex>();

/** A pattern's text. For binaries each byte is a character. */
export function patternText(pattern: string | Uint8Array, utf8: boolean): string {
  const bytes = Buffer.from(pattern);
  if (utf8 && !isUtf8(bytes))
    throw new BroadheadError("invalid", `The pattern ${showValue(pattern)} is not valid UTF-8.`);
  return bytes.toString(utf8 ? "utf8" : "latin1");
}

export const quoted = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");

/** Quoted text, a byte past ASCII, another escape, or a class. */
const TOKENS =
  /\\Q(.*?)(?:\\E|$)|(\\x[89a-fA-F][\da-fA-F]|[\x80-\xff])|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.?|[^\]\\])*\]?/gs;

/** In binaries only ASCII has case, but the library would take the other bytes for the letters of Latin-1. */
function withExactBytes(source: string): string {
  return source.replace(TOKENS, (whole, literal, byte) =>
    byte ? `(?-i:${byte})` : literal ? withExactBytes(quoted(literal)) : whole,
  );
}

export class Regex {
  readonly #re: RE2JS;
  readonly #automata: ReturnType<typeof automataOf>;
  readonly #tables: Partial<Record<"forward" | "backward", [DataBuffer | undefined]>> = {};

  private constructor(
    source: string,
    readonly utf8: boolean,
  ) {
    this.#re = library().RE2JS.compile(utf8 ? source : withExactBytes(source));
    this.#automata = automataOf((this.#re as unknown as { re2(): { prog: Program } }).re2().prog);
  }

  static of(caller: string, text: string, utf8: boolean, ignoreCase = false): Regex {
    checkPatternSize(caller, text);
    const source = ignoreCase ? `(?i)${text}` : text;
    const key = `${utf8} ${source}`;
    if (compiled.size > MOST_KEPT) compiled.clear();
    try {
      const regex = compiled.get(key) ?? new Regex(source, utf8);
      compiled.set(key, regex);
      return regex;
    } catch (error) {
      throw new BroadheadError(
        "invalid",
        `${caller}: Invalid regular expression ${showValue(text)}: ${messageOf(error)}`,
      );
    }
  }

  get groups(): number {
    return this.#re.groupCount();
  }

  /** In the order of their numbers. */
  get groupNames(): string[] {
    const named = Object.entries(this.#re.namedGroups());
    return named.sort(([, a], [, b]) => a - b).map(([name]) => name);
  }

  /** On the host: up to `most` matches, from left to right. An empty one is followed by a step of one character. */
  matchesIn(bytes: Buffer, most = Number.POSITIVE_INFINITY): Bounds[] {
    const matcher = this.#re.matcher(this.utf8 ? (bytes as unknown as number[]) : bytes.toString("latin1"));
    const matches: Bounds[] = [];
    for (let at = 0; at <= bytes.length && matches.length < most && matcher.find(at); ) {
      const bounds = Array.from({ length: this.groups + 1 }, (_, group) => [
        matcher.start(group),
        matcher.end(group),
      ]).flat();
      matches.push(bounds);
      at = bounds[1] + Number(bounds[0] === bounds[1]);
      while (this.utf8 && (bytes[at] & 0xc0) === 0x80) at++;
    }
    return matches;
  }

  /** `use` of a finder for shaders/rows/text/search.metal. With `onlyWhether`, it is asked only whether there is a match. */
  search(value: RowExpr, onlyWhether: boolean, use: (finder: RowExpr) => RowExpr): RowExpr {
    const forward = this.#table("forward");
    const backward = onlyWhether ? forward : forward && this.#table("backward");
    if (backward) {
      const tables = [forward, backward].map((buffer) => table("uint", () => buffer));
      const op = { name: "op_regex_finder", shader: "text/search", templates: [this.utf8] };
      return use(apply(op, tables, types.null, `RegexFinder<${this.utf8}>`));
    }
    const listed = (bounds: number[], firsts: number[]): RowExpr => {
      const tables = [bounds, firsts].map((words) => table("uint", () => DataBuffer.of(Uint32Array.from(words))));
      return use(
        apply({ name: "op_listed_finder", shader: "text/search" }, [...tables, position], types.null, "ListedFinder"),
      );
    };
    return materialised(listed([], []).type, (rows) => {
      const found = mapOnHost(value, rows, (bytes) => this.matchesIn(bytes, onlyWhether ? 1 : undefined));
      let count = 0;
      const firsts = [0, ...found.map((matches) => (count += matches?.length ?? 0))];
      return evaluate(
        listed(
          found.flatMap((matches) => matches?.flatMap((bounds) => bounds.slice(0, 2)) ?? []),
          firsts,
        ),
        rows,
      );
    });
  }

  #table(direction: "forward" | "backward"): DataBuffer | undefined {
    if (!this.#tables[direction]) {
      const words = this.#automata[direction]();
      this.#tables[direction] = [words && lasting(() => DataBuffer.of(words))];
    }
    return this.#tables[direction][0];
  }
}

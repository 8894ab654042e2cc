// Finding, counting and matching.

import { types } from "../../arrow/type.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { checkPatternSize } from "../pattern-size.js";
import type { Signature } from "../type-class.js";
import { BYTES, BYTES_OR_FIXED, bytesOption, bytesParameter, isUtf8, offsetTypeOf } from "./operands.js";
import { patternText, quoted, Regex } from "./regex.js";

const shader = "text/search";

export const LARGE_AUTOMATA = "Matching, if the pattern's automaton is very large.";

const matchOptions = optionsClass("MatchSubstringOptions", {
  pattern: bytesOption("What to look for."),
  ignoreCase: option.bool("Whether letters match in either case.", false),
});

type MatchOptions = OptionsOf<typeof matchOptions>;

export function literalFinder(pattern: string | Uint8Array, utf8: boolean): RowExpr {
  const op = { name: "op_literal_finder", shader, templates: [utf8] };
  return apply(op, [bytesParameter(Buffer.from(pattern))], types.null, `LiteralFinder<${utf8}>`);
}

export function hasMatch(value: RowExpr, finder: RowExpr): RowExpr {
  return apply({ name: "op_has_match", shader, guarded: true }, [value, finder], types.bool);
}

function numberOf(name: string): (value: RowExpr, finder: RowExpr) => RowExpr {
  return (value, finder) => {
    const type = offsetTypeOf(value.type);
    return apply({ name, shader, templates: [ctypeOf(type)], guarded: true }, [value, finder], type);
  };
}

function matching(
  name: string,
  doc: string,
  signatures: Signature[],
  build: (value: RowExpr, options: MatchOptions) => RowExpr,
): Declaration {
  const onHost = /regex|like/.test(name) ? LARGE_AUTOMATA : undefined;
  return rowFunction({
    name,
    doc,
    args: ["strings"],
    signatures,
    onHost,
    options: matchOptions,
    build: ([value], options) => build(value, options),
  });
}

/** `rewrite` makes a regular expression of the pattern's text. */
function byRegex(
  name: string,
  value: RowExpr,
  { pattern, ignoreCase }: MatchOptions,
  rewrite: (text: string) => string,
  use = hasMatch,
): RowExpr {
  const text = checkPatternSize(name, patternText(pattern, isUtf8(value)));
  const regex = Regex.of(name, rewrite(text), isUtf8(value), ignoreCase);
  return regex.search(value, use === hasMatch, (finder) => use(value, finder));
}

/** The function for plain text, and its twin for a regular expression. */
function twins(
  name: string,
  doc: (what: string) => string,
  signatures: Signature[],
  use: typeof hasMatch,
): Declaration[] {
  return [
    matching(name, doc("the text"), signatures, (value, options) =>
      options.ignoreCase
        ? byRegex(name, value, options, quoted, use)
        : use(value, literalFinder(options.pattern, false)),
    ),
    matching(`${name}_regex`, doc("the regular expression"), signatures, (value, options) =>
      byRegex(`${name}_regex`, value, options, String, use),
    ),
  ];
}

function hasAtEnd(name: "starts_with" | "ends_with", value: RowExpr, pattern: string | Uint8Array): RowExpr {
  return apply({ name: `op_${name}`, shader }, [value, bytesParameter(Buffer.from(pattern))], types.bool);
}

function anchored(name: "starts_with" | "ends_with", doc: string, rewrite: (text: string) => string): Declaration {
  return matching(name, doc, BYTES, (value, options) =>
    options.ignoreCase ? byRegex(name, value, options, rewrite) : hasAtEnd(name, value, options.pattern),
  );
}

function likeAsRegex(text: string): string {
  const parts = text.replace(/\\(.?)|./gsu, (whole, escaped) =>
    whole === "%" ? ".*" : whole === "_" ? "." : quoted(escaped ?? whole),
  );
  return `(?s)^${parts}$`;
}

/** A pattern of more pieces than this goes to an automaton, whose kernel does not depend on their number. */
const MOST_LIKE_PIECES = 5;

/** For the pieces between the `%` signs of a pattern that has no other special character. Each is found in turn. */
function hasPieces(value: RowExpr, pieces: readonly string[]): RowExpr {
  const [start, ...middle] = pieces.map((piece) => bytesParameter(Buffer.from(piece, "latin1")));
  const step = (name: string, ...args: RowExpr[]): RowExpr =>
    apply({ name, shader, guarded: true }, args, types.null, "Unmatched");
  const ends = step("op_like_ends", value, start, middle.pop() as RowExpr);
  return apply(
    { name: "op_like_fits", shader },
    [middle.reduce((left, piece) => step("op_like_next", left, piece), ends)],
    types.bool,
  );
}

function like(value: RowExpr, options: MatchOptions): RowExpr {
  const text = checkPatternSize("match_like", patternText(options.pattern, false));
  const pieces = text.split(/%+/);
  if (options.ignoreCase || /[_\\]/.test(text) || pieces.length < 2 || pieces.length > MOST_LIKE_PIECES) {
    return byRegex("match_like", value, options, likeAsRegex);
  }
  const [, open, middle, close] = /^(%*)([^%]+)(%*)$/.exec(text) ?? [];
  if (!middle) return hasPieces(value, pieces);
  const plain = Buffer.from(middle, "latin1");
  return open && close
    ? hasMatch(value, literalFinder(plain, false))
    : hasAtEnd(open ? "ends_with" : "starts_with", value, plain);
}

export const searches: Declaration[] = [
  ...twins("match_substring", (what) => `Whether ${what} occurs.`, BYTES, hasMatch),
  ...twins(
    "find_substring",
    (what) => `The byte at which ${what} first occurs, or -1.`,
    BYTES_OR_FIXED,
    numberOf("op_find_match"),
  ),
  ...twins(
    "count_substring",
    (what) => `How often ${what} occurs, without overlaps.`,
    BYTES_OR_FIXED,
    numberOf("op_count_matches"),
  ),
  anchored("starts_with", "Whether the string starts with the text.", (text) => `^${quoted(text)}`),
  anchored("ends_with", "Whether the string ends with the text.", (text) => `${quoted(text)}$`),
  matching(
    "match_like",
    "Whether the whole string fits an SQL LIKE pattern: % for any characters, _ for one, \\ to escape.",
    BYTES,
    like,
  ),
];

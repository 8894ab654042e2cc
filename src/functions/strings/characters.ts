// Lengths, kinds of character, and case.

import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { writtenBytes } from "../../primitives/map-bytes.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, materialised, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import type { Signature } from "../type-class.js";
import { withHostRows } from "./host-rows.js";
import {
  ALPHABETS,
  type Alphabet,
  BYTES_OR_FIXED,
  invalidUtf8,
  offsetTypeOf,
  STRINGS,
  unicodeTable,
  word,
} from "./operands.js";
import { withCaseChanged } from "./same-size.js";

const shader = "text/unicode";
const args = ["strings"];

/** As in rows/text/unicode.metal. TITLE is upper or title case. */
const [ALPHA, DECIMAL, DIGIT, NUMERIC, LOWER, UPPER, TITLE, SPACE, PRINTABLE, TITLE_ONLY] = Array.from(
  { length: 10 },
  (_, bit) => 1 << bit,
);

function length(name: string, doc: string, signatures: Signature[], utf8: boolean): Declaration {
  return rowFunction({
    name,
    doc,
    args,
    signatures,
    build([value]) {
      const type = offsetTypeOf(value.type);
      return apply({ name: "op_text_length", shader, templates: [ctypeOf(type), utf8] }, [value], type);
    },
  });
}

function predicate(alphabet: Alphabet, kind: string, doc: string, op: string, ...flags: number[]): Declaration {
  const name = `${alphabet}_is_${kind}`;
  const rowOp = { name: op, shader, templates: [alphabet === "utf8"], faults: [invalidUtf8(name)], heavy: true };
  return rowFunction({
    name,
    doc: `${doc}${alphabet === "ascii" ? " Only ASCII characters count as such." : ""}`,
    args,
    signatures: STRINGS,
    build: ([value]) => apply(rowOp, [value, unicodeTable, ...flags.map(word)], types.bool),
  });
}

function predicates(alphabet: Alphabet): Declaration[] {
  const only = (kind: string, what: string, flags: number): Declaration =>
    predicate(alphabet, kind, `Whether the string is not empty and has only ${what}.`, "op_has_flags", flags, 0, flags);
  const numbers = [only("digit", "digits", DIGIT), only("numeric", "numerals", NUMERIC)];
  return [
    only("alpha", "letters", ALPHA),
    only("alnum", "letters and numerals", ALPHA | NUMERIC),
    only("decimal", "decimal digits", DECIMAL),
    only("space", "white space", SPACE),
    ...(alphabet === "utf8" ? numbers : []),
    predicate(
      alphabet,
      "printable",
      "Whether the string has only printable characters.",
      "op_has_flags",
      PRINTABLE,
      0,
      0,
    ),
    predicate(
      alphabet,
      "lower",
      "Whether the string has cased letters, all in lower case.",
      "op_has_flags",
      0,
      TITLE,
      LOWER,
    ),
    predicate(
      alphabet,
      "upper",
      "Whether the string has cased letters, all in upper case.",
      "op_has_flags",
      0,
      LOWER | TITLE_ONLY,
      UPPER,
    ),
    predicate(
      alphabet,
      "title",
      "Whether each run of cased letters, of which there are some, has one capital, first.",
      "op_is_title",
    ),
  ];
}

/** In the order of the shader's modes. */
const CASES = {
  upper: "In upper case.",
  lower: "In lower case.",
  swapcase: "With upper and lower case exchanged.",
  capitalize: "With the first character in upper case and the rest in lower.",
  title: "With each run of cased letters capitalised.",
};

function caseChanges(alphabet: Alphabet): Declaration[] {
  return Object.entries(CASES).map(([kind, doc], mode) => {
    const name = `${alphabet}_${kind}`;
    const op = { name: "op_change_case", shader, templates: [alphabet === "utf8"], faults: [invalidUtf8(name)] };
    return rowFunction({
      name,
      doc: `${doc} ${alphabet === "ascii" ? "Only ASCII letters change." : "Each character maps to one character."}`,
      args,
      signatures: STRINGS,
      build([value]) {
        const byRows = writtenBytes(op, [value, unicodeTable, word(mode)], value.type);
        if (kind !== "upper" && kind !== "lower") return byRows;
        const atOnce = (rows: number): ArrayData | undefined =>
          withCaseChanged(value, rows, kind === "upper", alphabet === "utf8");
        return materialised(value.type, (rows) => atOnce(rows) ?? evaluate(byRows, rows));
      },
    });
  });
}

const isAscii = (value: RowExpr): RowExpr => apply({ name: "op_is_ascii", shader }, [value], types.bool);

const normalize = rowFunction({
  name: "utf8_normalize",
  doc: "In a normal form of Unicode.",
  args,
  signatures: STRINGS,
  onHost: "The rows that are not ASCII, with Node's Unicode data.",
  options: optionsClass("Utf8NormalizeOptions", { form: option.choice("The form.", ["NFC", "NFKC", "NFD", "NFKD"]) }),
  build([value], { form }) {
    const needsWork = apply(
      { name: "op_is_unicode", shader, faults: [invalidUtf8("utf8_normalize")] },
      [value],
      types.bool,
    );
    return withHostRows(value, needsWork, (bytes) => Buffer.from(bytes.toString().normalize(form)));
  },
});

export const characters: Declaration[] = [
  length("binary_length", "The number of bytes.", BYTES_OR_FIXED, false),
  length("utf8_length", "The number of characters.", STRINGS, true),
  rowFunction({
    name: "string_is_ascii",
    doc: "Whether the string has only ASCII.",
    args,
    signatures: STRINGS,
    build: ([value]) => isAscii(value),
  }),
  ...ALPHABETS.flatMap(predicates),
  ...ALPHABETS.flatMap(caseChanges),
  normalize,
];

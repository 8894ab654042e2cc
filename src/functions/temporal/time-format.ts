// Compiles a strftime or strptime format to the steps that shaders/rows/time/time_text.metal runs.

import { BroadheadError } from "../../errors.js";
import { checkPatternSize } from "../pattern-size.js";

// biome-ignore format: in the order of the shader's enum
const WHATS = [
  "LITERAL", "SPACE", "YEAR", "CENTURY", "SHORT_YEAR", "ISO_YEAR", "SHORT_ISO_YEAR", "MONTH", "DAY", "DAY_OF_YEAR",
  "HOUR", "HALF_DAY_HOUR", "MINUTE", "SECOND", "FRACTION", "WEEKDAY_FROM_SUNDAY", "ISO_WEEKDAY", "ISO_WEEK",
  "SUNDAY_WEEK", "MONDAY_WEEK", "WEEKDAY_NAME", "MONTH_NAME", "AM_OR_PM", "OFFSET", "ABBREVIATION", "EPOCH_SECONDS",
] as const;

type Step = readonly [what: (typeof WHATS)[number], width?: number, filler?: string, lowest?: number, highest?: number];

/** A conversion's steps, or a format that it stands for. */
type Conversions = Readonly<Record<string, readonly Step[] | string>>;

const number = (what: Step[0], lowest: number, highest: number, filler = "0"): Step[] => [
  [what, String(highest).length, filler, lowest, highest],
];

const COMMON: Conversions = {
  Y: number("YEAR", 0, 9999),
  C: number("CENTURY", 0, 99),
  y: number("SHORT_YEAR", 0, 99),
  G: number("ISO_YEAR", 0, 9999),
  g: number("SHORT_ISO_YEAR", 0, 99),
  m: number("MONTH", 1, 12),
  d: number("DAY", 1, 31),
  e: number("DAY", 1, 31, " "),
  j: number("DAY_OF_YEAR", 1, 366),
  H: number("HOUR", 0, 23),
  I: number("HALF_DAY_HOUR", 1, 12),
  M: number("MINUTE", 0, 59),
  S: number("SECOND", 0, 59),
  w: number("WEEKDAY_FROM_SUNDAY", 0, 6),
  u: number("ISO_WEEKDAY", 1, 7),
  V: number("ISO_WEEK", 0, 53),
  U: number("SUNDAY_WEEK", 0, 53),
  W: number("MONDAY_WEEK", 0, 53),
  a: [["WEEKDAY_NAME", 3]],
  A: [["WEEKDAY_NAME"]],
  b: [["MONTH_NAME", 3]],
  B: [["MONTH_NAME"]],
  p: [["AM_OR_PM"]],
  z: [["OFFSET"]],
  Z: [["ABBREVIATION"]],
  "%": [["LITERAL", 37]],
  h: "%b",
  n: "\n",
  t: "\t",
  D: "%m/%d/%y",
  x: "%D",
  F: "%Y-%m-%d",
  R: "%H:%M",
  T: "%H:%M:%S",
  X: "%T",
  r: "%I:%M:%S %p",
  c: "%a %b %e %T %Y",
};

/** The C locale's names, as `name_at` reads them. */
export const NAMES: Uint8Array = Buffer.from(
  "Sunday Monday Tuesday Wednesday Thursday Friday Saturday January February March April May June July August September October November December AM PM"
    .split(" ")
    .map((name) => name.padEnd(10, "\0"))
    .join(""),
);

/** As in the shader, which describes a form. */
const FORM_BYTES = 32;
const FORM_FIELDS = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"];

/** All zeros for steps that make no form. */
function formOf(steps: readonly Step[]): Uint32Array {
  const form = new Uint32Array(8 + FORM_BYTES / 2).fill(FORM_BYTES, 0, FORM_FIELDS.length);
  const [text, digits] = [32, 32 + FORM_BYTES].map((start) => new Uint8Array(form.buffer, start, FORM_BYTES));
  let size = 0;
  for (const [what, width = 0, filler] of steps) {
    const field = FORM_FIELDS.indexOf(what);
    if (what === "LITERAL" || what === "SPACE") text[size++] = what === "SPACE" ? 32 : width;
    else if (filler === "0" && form[field] === FORM_BYTES) {
      form[field] = size;
      text.fill(48, size, size + width);
      digits.fill(255, size, size + width);
      size += width;
    } else return form.fill(0);
  }
  form[FORM_FIELDS.length] = size;
  return size > FORM_BYTES ? form.fill(0) : form;
}

export interface CompiledFormat {
  /** The steps, and then the form. */
  readonly words: Uint32Array;
  readonly steps: number;
  readonly has: (what: Step[0]) => boolean;
}

function compile(
  caller: string,
  format: string,
  conversions: Conversions,
  literal: (byte: number) => Step,
): CompiledFormat {
  const expand = (text: string, known: Conversions): readonly Step[] =>
    [...text.matchAll(/%([EO]?)(.?)|[^%]+/gsu)].flatMap(([whole, modifier, letter]) => {
      if (letter === undefined) return [...Buffer.from(whole)].map(literal);
      const found = known[modifier + letter] ?? known[letter];
      if (!found) {
        throw new BroadheadError(
          "invalid",
          `${caller}: the format ${JSON.stringify(format)} has the unknown conversion ${whole}. For a percent sign, write %%.`,
        );
      }
      return typeof found === "string" ? expand(found, "cXr".includes(letter) ? COMMON : known) : found;
    });
  const steps = expand(checkPatternSize(caller, format), conversions);
  const words = steps.flatMap(([what, width = 0, filler = "\0", lowest = 0, highest = 0]) => [
    WHATS.indexOf(what),
    width,
    filler.charCodeAt(0),
    lowest,
    highest,
  ]);
  return {
    words: Uint32Array.from([...words, ...formOf(steps)]),
    steps: steps.length,
    has: (what) => steps.some(([own]) => own === what),
  };
}

/** `%S` and `%T` give `decimals` places of the second. */
export function formatForWriting(format: string, decimals: number): CompiledFormat {
  const fraction: Step[] =
    decimals > 0
      ? [
          ["LITERAL", 46],
          ["FRACTION", decimals, "0"],
        ]
      : [];
  const conversions: Conversions = {
    ...COMMON,
    S: [...number("SECOND", 0, 59), ...fraction],
    OS: COMMON.S,
    Ez: [["OFFSET", 0, ":"]],
    Oz: "%Ez",
  };
  return compile("strftime", format, conversions, (byte) => ["LITERAL", byte]);
}

/** White space matches any amount of it. */
export function formatForReading(format: string): CompiledFormat {
  const conversions: Conversions = { ...COMMON, k: "%H", l: "%I", s: [["EPOCH_SECONDS"]] };
  return compile("strptime", format, conversions, (byte) =>
    byte === 32 || (byte >= 9 && byte <= 13) ? ["SPACE"] : ["LITERAL", byte],
  );
}

// Trimming, slicing, padding and reversing.

import { widthOf } from "../../arrow/layout.js";
import type { DataType } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { writtenBytes } from "../../primitives/map-bytes.js";
import { apply, type RowExpr, type RowOp, table } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike, type Signature } from "../type-class.js";
import {
  ALPHABETS,
  type Alphabet,
  BYTES_OR_FIXED,
  bounded,
  bytesOption,
  bytesParameter,
  flag,
  invalidUtf8,
  STRINGS,
  unicodeTable,
  word,
} from "./operands.js";

const args = ["strings"];

function rowOp(name: string, caller: string, utf8: boolean): RowOp {
  return {
    name: `op_${name}`,
    shader: "text/reshape_text",
    templates: [utf8],
    faults: [invalidUtf8(caller)],
    heavy: true,
  };
}

/** Code points, or for ASCII bytes. */
function charactersOf(text: string, alphabet: Alphabet): number[] {
  return alphabet === "utf8"
    ? [...text].map((character) => character.codePointAt(0) as number)
    : [...Buffer.from(text)];
}

const trimOptions = optionsClass("TrimOptions", { characters: option.string("The characters to remove.") });
const ENDS = { trim: "both ends", ltrim: "the start", rtrim: "the end" };

function trims(alphabet: Alphabet): Declaration[] {
  return Object.entries(ENDS).flatMap(([kind, ends]) => {
    const name = `${alphabet}_${kind}`;
    const trimmed = (value: RowExpr, characters?: number[]): RowExpr => {
      const set = [
        table("uint", () => characters && DataBuffer.of(Uint32Array.from(characters))),
        word(characters?.length ?? 0),
      ];
      const which = [!characters, kind !== "rtrim", kind !== "ltrim"].map(flag);
      const caller = characters ? name : `${name}_whitespace`;
      return apply(rowOp("trim", caller, alphabet === "utf8"), [value, unicodeTable, ...set, ...which], value.type);
    };
    return [
      rowFunction({
        name,
        doc: `Without the given ${alphabet === "utf8" ? "characters" : "bytes"} at ${ends}.`,
        args,
        signatures: STRINGS,
        options: trimOptions,
        build: ([value], { characters }) => trimmed(value, charactersOf(characters, alphabet)),
      }),
      rowFunction({
        name: `${name}_whitespace`,
        doc: `Without ${alphabet === "utf8" ? "" : "ASCII "}white space at ${ends}.`,
        args,
        signatures: STRINGS,
        build: ([value]) => trimmed(value),
      }),
    ];
  });
}

/** As in rows/text/reshape_text.metal. */
const [PAD_LEFT, PAD_RIGHT, PAD_MORE_RIGHT, PAD_MORE_LEFT, PAD_AFTER_SIGN] = [0, 1, 2, 3, 4];
const width = option.integer("The length to reach.");

function padded(
  name: string,
  alphabet: Alphabet,
  value: RowExpr,
  width: number,
  padding: string,
  side: number,
): RowExpr {
  if (charactersOf(padding, alphabet).length !== 1) {
    const unit = alphabet === "utf8" ? "codepoint" : "byte";
    throw new BroadheadError("invalid", `${name}: Padding must be one ${unit}, got ${JSON.stringify(padding)}.`);
  }
  if (width > 2 ** 29) throw new BroadheadError("capacity", `${name}: a width of ${width} is above the limit of 2^29.`);
  const op = { name: "op_pad", shader: "text/reshape_text", templates: [alphabet === "utf8"] };
  return writtenBytes(op, [value, bounded(width), bytesParameter(Buffer.from(padding)), word(side)], value.type);
}

const padOptions = optionsClass("PadOptions", {
  width,
  padding: option.string("The character to add.", " "),
  leanLeftOnOddPadding: option.bool(
    "When centring, whether an odd character goes at the end, or else the start.",
    true,
  ),
});

function pads(alphabet: Alphabet): Declaration[] {
  return Object.entries({ lpad: "the start", rpad: "the end", center: "both ends" }).map(([kind, ends]) => {
    const name = `${alphabet}_${kind}`;
    return rowFunction({
      name,
      doc: `Padded at ${ends} to a number of ${alphabet === "utf8" ? "characters" : "bytes"}.`,
      args,
      signatures: STRINGS,
      options: padOptions,
      build([value], { width, padding, leanLeftOnOddPadding }) {
        const side =
          { lpad: PAD_LEFT, rpad: PAD_RIGHT }[kind] ?? (leanLeftOnOddPadding ? PAD_MORE_RIGHT : PAD_MORE_LEFT);
        return padded(name, alphabet, value, width, padding, side);
      },
    });
  });
}

/** A fixed-size binary stays one, of the width that the function gives. */
function resized(type: DataType, resize: (width: number) => number): DataType {
  return type.id === "fixed_size_binary" ? { id: type.id, width: resize(widthOf(type)) } : type;
}

/** Where Python's slice of `size` items puts a bound. */
function clamped(index: number, size: number, step = 1): number {
  const lowest = step < 0 ? -1 : 0;
  return index < 0 ? Math.max(index + size, lowest) : Math.min(index, size + lowest);
}

const start = option.integer("Where it starts. A negative position counts from the end.");

function slice(name: string, unit: string, signatures: Signature[], utf8: boolean): Declaration {
  return rowFunction({
    name,
    doc: `The ${unit} from start up to stop, as Python slices.`,
    args,
    signatures,
    options: optionsClass("SliceOptions", {
      start,
      stop: option.optional(option.integer("Where it stops. By default, at the end that it moves towards.")),
      step: option.integer("How far apart the ones taken are. A negative step goes backwards.", 1),
    }),
    build([value], { start, stop: given, step }) {
      if (step === 0) throw new BroadheadError("invalid", `${name}: Slice step cannot be zero.`);
      const stop = given ?? step * Number.POSITIVE_INFINITY;
      const type = resized(value.type, (size) =>
        Math.max(0, Math.ceil((clamped(stop, size, step) - clamped(start, size, step)) / step)),
      );
      const operands = [value, bounded(start), bounded(stop)];
      if (step === 1) return apply(rowOp("slice_text", name, utf8), operands, type);
      return writtenBytes(rowOp("slice_stepping", name, utf8), [...operands, bounded(step)], type);
    },
  });
}

function replaceSlice(name: string, unit: string, signatures: Signature[], utf8: boolean): Declaration {
  return rowFunction({
    name,
    doc: `With the ${unit} from start up to stop replaced.`,
    args,
    signatures,
    options: optionsClass("ReplaceSliceOptions", {
      start,
      stop: option.integer("Where it stops."),
      replacement: bytesOption("What takes its place."),
    }),
    build([value], { start, stop, replacement }) {
      const bytes = Buffer.from(replacement);
      const type = resized(
        value.type,
        (size) => size + bytes.length - Math.max(0, clamped(stop, size) - clamped(start, size)),
      );
      return writtenBytes(
        rowOp("replace_slice", name, utf8),
        [value, bounded(start), bounded(stop), bytesParameter(bytes)],
        type,
      );
    },
  });
}

function reverse(kind: Alphabet | "binary", doc: string): Declaration {
  const name = `${kind}_reverse`;
  const op = {
    ...rowOp("reverse_text", name, kind === "utf8"),
    faults: [() => `${name}: Non-ASCII sequence in input. Use utf8_reverse`],
  };
  const signatures = kind === "binary" ? alike(1, "binary") : STRINGS;
  return rowFunction({
    name,
    doc,
    args,
    signatures,
    build: ([value]) => writtenBytes(op, [value, flag(kind === "ascii")], value.type),
  });
}

export const reshapes: Declaration[] = [
  ...ALPHABETS.flatMap(trims),
  ...ALPHABETS.flatMap(pads),
  rowFunction({
    name: "utf8_zero_fill",
    doc: "Padded at the start, after any sign, to a number of characters.",
    args,
    signatures: STRINGS,
    options: optionsClass("ZeroFillOptions", { width, padding: option.string("The character to add.", "0") }),
    build: ([value], { width, padding }) => padded("utf8_zero_fill", "utf8", value, width, padding, PAD_AFTER_SIGN),
  }),
  slice("utf8_slice_codeunits", "characters", STRINGS, true),
  slice("binary_slice", "bytes", alike(1, "binary", "fixed_size_binary"), false),
  replaceSlice("utf8_replace_slice", "characters", STRINGS, true),
  replaceSlice("binary_replace_slice", "bytes", BYTES_OR_FIXED, false),
  reverse("ascii", "The characters, which must be ASCII, in reverse order."),
  reverse("utf8", "The code points in reverse order."),
  reverse("binary", "The bytes in reverse order."),
];

// Splitting into lists. The pieces are counted, then noted, and then copied, each by a thread of its own.

import { arrayData, sliceArray } from "../../arrow/data.js";
import { listOf, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { mapValues, visit } from "../../primitives/map.js";
import { copyBytes } from "../../primitives/map-bytes.js";
import { atRows } from "../../primitives/rows/lower.js";
import {
  apply,
  column,
  materialised,
  parameter,
  position,
  type RowExpr,
  table,
} from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { ALPHABETS, atMost, BYTES, bytesOption, flag, isUtf8, STRINGS, unicodeTable } from "./operands.js";
import { patternText, Regex } from "./regex.js";
import { LARGE_AUTOMATA, literalFinder } from "./search.js";

const shader = "text/search";
const args = ["strings"];

const splitOptions = optionsClass("SplitOptions", {
  maxSplits: option.optional(option.integer("How many cuts to make in each row, at most.")),
  reverse: option.bool("Whether to make the cuts from the end.", false),
});
const patternOptions = optionsClass("SplitPatternOptions", {
  pattern: bytesOption("Where to cut."),
  ...splitOptions.fields,
});

function split(value: RowExpr, finder: RowExpr, { maxSplits, reverse }: OptionsOf<typeof splitOptions>): RowExpr {
  const type = listOf(value.type);
  const pass = (pieces: DataBuffer | undefined, ...places: RowExpr[]): RowExpr => {
    const operands = [
      value,
      finder,
      atMost(maxSplits),
      flag(reverse),
      table("uint", () => pieces, true),
      position,
      ...places,
    ];
    return apply({ name: "op_split_text", shader, guarded: true }, operands, types.uint32);
  };
  return materialised(type, (length) => {
    const none = parameter(0, types.int32);
    const counts = mapValues(pass(undefined, none, none), { length });
    const { offsets, total } = scan(counts, types.int32);
    const count = total();
    if (count >= 2 ** 31) {
      throw new BroadheadError(
        "capacity",
        `Splitting gives ${count} pieces, but a list holds under 2^31, unlike a large_list. Split fewer rows at once.`,
      );
    }
    const buffer = DataBuffer.allocate(count * 12);
    visit(pass(buffer, column(offsets), column(sliceArray(offsets, 1, length))), { length });
    const pieces = table("uint", () => buffer);
    const whole = atRows(value, length, apply({ name: "op_piece_row", shader }, [pieces, position], types.uint32));
    const items = copyBytes(apply({ name: "op_piece_of", shader }, [whole, pieces, position], value.type), count);
    return arrayData(type, length, offsets.buffers, counts.validity, [{ ...items, validity: undefined }]);
  });
}

export const splits: Declaration[] = [
  ...ALPHABETS.map((alphabet) => {
    const utf8 = alphabet === "utf8";
    const finder = apply(
      { name: "op_space_finder", shader, templates: [utf8] },
      [unicodeTable],
      types.null,
      `SpaceFinder<${utf8}>`,
    );
    return rowFunction({
      name: `${alphabet}_split_whitespace`,
      doc: `A list of the pieces between runs of ${utf8 ? "" : "ASCII "}white space.`,
      args,
      signatures: STRINGS,
      options: splitOptions,
      build: ([value], options) => split(value, finder, options),
    });
  }),
  rowFunction({
    name: "split_pattern",
    doc: "A list of the pieces between the occurrences of a text.",
    args,
    signatures: BYTES,
    options: patternOptions,
    build([value], options) {
      if (options.pattern.length === 0) throw new BroadheadError("invalid", "split_pattern: Empty separator.");
      return split(value, literalFinder(options.pattern, false), options);
    },
  }),
  rowFunction({
    name: "split_pattern_regex",
    doc: "A list of the pieces between the matches of a regular expression. Empty matches cut nothing.",
    args,
    signatures: BYTES,
    onHost: LARGE_AUTOMATA,
    limit: "No `reverse`, as in pyarrow.",
    options: patternOptions,
    build([value], options) {
      if (options.reverse)
        throw new BroadheadError("unsupported", "split_pattern_regex: Cannot split in reverse with regex.");
      const regex = Regex.of("split_pattern_regex", patternText(options.pattern, isUtf8(value)), isUtf8(value));
      return regex.search(value, false, (finder) => split(value, finder, options));
    },
  }),
];

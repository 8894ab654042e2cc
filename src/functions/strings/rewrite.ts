// Replacing matches, and extracting their groups.

import { fromValues } from "../../arrow/build.js";
import { arrayData } from "../../arrow/data.js";
import { showValue } from "../../arrow/infer.js";
import { type DataType, field, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { gather } from "../../primitives/gather.js";
import { mapValues } from "../../primitives/map.js";
import { copyBytes, writtenBytes } from "../../primitives/map-bytes.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { apply, lookup, materialised, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { chosenOnHost, withHostRows } from "./host-rows.js";
import { atMost, BYTES, bytesOption, bytesParameter, isUtf8, offsetTypeOf } from "./operands.js";
import { type Bounds, patternText, Regex } from "./regex.js";
import { hasMatch, LARGE_AUTOMATA, literalFinder } from "./search.js";

const args = ["strings"];
const pattern = bytesOption("What to look for.");

const replaceOptions = optionsClass("ReplaceSubstringOptions", {
  pattern,
  replacement: bytesOption("What takes its place."),
  maxReplacements: option.optional(option.integer("How many matches of each row to replace, at most.")),
});

function replaced(value: RowExpr, finder: RowExpr, replacement: Uint8Array, most: number | null): RowExpr {
  const operands = [value, finder, bytesParameter(replacement), atMost(most)];
  return writtenBytes({ name: "op_replace_matches", shader: "text/search" }, operands, value.type);
}

const matchingRows = (regex: Regex, value: RowExpr): RowExpr =>
  regex.search(value, true, (finder) => hasMatch(value, finder));

/** A replacement's bytes, and the numbers of the groups between them. */
function partsOf(replacement: string | Uint8Array, regex: Regex): (Buffer | number)[] {
  return [...patternText(replacement, false).matchAll(/\\(.?)|[^\\]+/gs)].map(([whole, escaped]) => {
    if (escaped === undefined || escaped === "\\") return Buffer.from(escaped ?? whole, "latin1");
    if (/\d/.test(escaped) && Number(escaped) <= regex.groups) return Number(escaped);
    throw new BroadheadError(
      "invalid",
      `replace_substring_regex: Invalid replacement string ${showValue(replacement)}: a backslash must be followed by another, or by a group's number from 0 to ${regex.groups}.`,
    );
  });
}

function withGroups(
  bytes: Buffer,
  matches: readonly Bounds[],
  parts: readonly (Buffer | number)[],
  most: number,
): Buffer {
  const pieces: Buffer[] = [];
  let [done, count] = [0, 0];
  for (const bounds of matches) {
    if (count === most) break;
    if (count > 0 && bounds[1] === done) continue;
    pieces.push(
      bytes.subarray(done, bounds[0]),
      ...parts.map((part) => (typeof part === "number" ? groupOf(bytes, bounds, part) : part)),
    );
    done = bounds[1];
    count++;
  }
  return Buffer.concat([...pieces, bytes.subarray(done)]);
}

function groupOf(bytes: Buffer, bounds: Bounds, group: number): Buffer {
  return bytes.subarray(Math.max(bounds[2 * group], 0), Math.max(bounds[2 * group + 1], 0));
}

const replaceRegex = rowFunction({
  name: "replace_substring_regex",
  doc: "With the matches of a regular expression replaced. In the replacement, \\1 stands for the first group.",
  args,
  signatures: BYTES,
  onHost: `The rows that match, if the replacement names groups. ${LARGE_AUTOMATA}`,
  options: replaceOptions,
  build([value], { pattern, replacement, maxReplacements }) {
    const regex = Regex.of("replace_substring_regex", patternText(pattern, isUtf8(value)), isUtf8(value));
    const parts = partsOf(replacement, regex);
    if (parts.every((part) => typeof part !== "number")) {
      return regex.search(value, false, (finder) => replaced(value, finder, Buffer.concat(parts), maxReplacements));
    }
    return withHostRows(value, matchingRows(regex, value), (bytes) =>
      withGroups(bytes, regex.matchesIn(bytes), parts, maxReplacements ?? -1),
    );
  },
});

/** A struct with a member for each group, which is null where there is no match. */
function extracting(
  name: string,
  doc: string,
  optionsName: string,
  memberType: (type: DataType) => DataType,
  member: (bytes: Buffer, bounds: Bounds, group: number) => unknown,
): Declaration {
  return rowFunction({
    name,
    doc,
    args,
    signatures: BYTES,
    onHost: "Finding the groups, in the rows that match.",
    options: optionsClass(optionsName, { pattern }),
    build([value], { pattern }) {
      const regex = Regex.of(name, patternText(pattern, isUtf8(value)), isUtf8(value));
      if (regex.groupNames.length !== regex.groups) {
        throw new BroadheadError(
          "invalid",
          `${name}: Regular expression ${showValue(pattern)} contains unnamed groups. Write (?P<name>...) or (?:...).`,
        );
      }
      const own = memberType(value.type);
      const type: DataType = { id: "struct", fields: regex.groupNames.map((group) => field(group, own)) };
      return materialised(type, (rows) => {
        const [found, place] = chosenOnHost(value, matchingRows(regex, value), rows, (bytes) => {
          const [bounds] = regex.matchesIn(bytes, 1);
          return type.fields.map((_, group) => member(bytes, bounds, group + 1));
        });
        const children = type.fields.map((_, group) => {
          const values = found.map((members) => members?.[group]);
          if (own !== value.type) return gather(fromValues(values, own), place, rows);
          const bytes = lookup(fromValues(values, types.large_binary), place);
          return copyBytes(apply({ name: "op_identity", shader: "core/basic" }, [bytes], own), rows);
        });
        return arrayData(type, rows, [], mapValues(isValid(place), { length: rows }).buffers[0], children);
      });
    },
  });
}

export const rewrites: Declaration[] = [
  rowFunction({
    name: "replace_substring",
    doc: "With the occurrences of a text replaced.",
    args,
    signatures: BYTES,
    options: replaceOptions,
    build: ([value], { pattern, replacement, maxReplacements }) =>
      replaced(value, literalFinder(pattern, isUtf8(value)), Buffer.from(replacement), maxReplacements),
  }),
  replaceRegex,
  extracting(
    "extract_regex",
    "A struct of the named groups of the first match.",
    "ExtractRegexOptions",
    (type) => type,
    groupOf,
  ),
  extracting(
    "extract_regex_span",
    "A struct of the start and the length, in bytes, of each named group of the first match.",
    "ExtractRegexSpanOptions",
    (type) => ({ id: "fixed_size_list", item: field("item", offsetTypeOf(type)), size: 2 }),
    (_, bounds, group) =>
      bounds[2 * group] < 0 ? null : [bounds[2 * group], bounds[2 * group + 1] - bounds[2 * group]],
  ),
];

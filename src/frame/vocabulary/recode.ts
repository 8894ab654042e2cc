// Methods that put other values in the place of a column's own.

import { types as kinds } from "node:util";
import { fromExactValues, fromValues } from "../../arrow/build.js";
import { type ChunkedData, oneChunk } from "../../arrow/data.js";
import { isRecord, showValue } from "../../arrow/infer.js";
import type { DataType } from "../../arrow/type.js";
import { lasting } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { checkedLevels, readLevels } from "../../functions/sorts/quantiles.js";
import { inClass } from "../../functions/type-class.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { valueTypeOf } from "../../plan/verbs/terms.js";
import { Column, columnData } from "../column.js";
import type { Expr } from "../expr.js";
import { isColumnLike, isOutput, kept, TypedValue, toTerm } from "../operands.js";
import { type Argument, anything, type Given, type Method, method, operand } from "./method.js";
import { isRegExp } from "./patterns.js";
import { alike, called, castAs, either, type TypeOf, valueType } from "./terms.js";

/** From old values to new ones. An object's keys are read as numbers where the column holds numbers. */
export type Mapping = Readonly<Record<string, unknown>> | ReadonlyMap<unknown, unknown>;

export interface BinOptions {
  /** A name for each bin. Default: its interval, such as "(0, 15]". */
  readonly labels?: readonly string[];
  /** Whether a value on an edge goes to the bin above it. Default: false. */
  readonly leftClosed?: boolean;
}

export interface ReplaceStrictOptions {
  /** The value of the rows that nothing replaces. It may be null, or an expression. */
  readonly default?: Argument;
  readonly returnDtype?: DataType | string;
}

export interface Recoding<Self> {
  /**
   * The values, with those outside the bounds moved to them. A null bound is no bound, and the type stays as it is.
   * @example flights.withColumns({ delay: col("delay").clip(0, 180) })
   */
  clip(lowerBound: Argument, upperBound?: Argument): Self;
  clip(bounds: { lowerBound?: Argument; upperBound?: Argument }): Self;
  /**
   * Replaces whole values by others of the same type, and keeps the rest. Give a mapping, or the old and the new values.
   * To replace a part of a text, use `replaceSubstring`.
   * @example flights.withColumns({ origin: col("origin").replace({ LGA: "NYC", JFK: "NYC" }) })
   * @example weather.withColumns({ rain: col("rain").replace([-999, -1], null) })
   */
  replace(mapping: Mapping): Self;
  replace(old: Exclude<Argument, Expr>, replacement: Argument): Self;
  /**
   * Replaces every value, perhaps by one of another type. Without a `default`, a value that nothing replaces is an error.
   * @example flights.withColumns({ coast: col("origin").replaceStrict({ SFO: "west", JFK: "east" }, { default: null }) })
   */
  replaceStrict(mapping: Mapping, options?: ReplaceStrictOptions): Self;
  replaceStrict(old: Exclude<Argument, Expr>, replacement: Argument, options?: ReplaceStrictOptions): Self;
  /**
   * The bin of each number, as an ordered categorical. There is one bin more than there are breaks.
   * @example flights.groupBy({ late: col("delay").cut([0, 15], { labels: ["no", "a little", "very"] }) })
   */
  cut(breaks: readonly number[], options?: BinOptions): Self;
  /**
   * The bin of each number, where the edges are quantiles. Give the number of bins, or the levels of their edges.
   * @param options.allowDuplicates Whether two edges may be equal. Default: false, which makes that an error.
   * @example flights.withColumns({ quartile: col("distance").qcut(4, { labels: ["1", "2", "3", "4"] }) })
   */
  qcut(quantiles: number | readonly number[], options?: BinOptions & { allowDuplicates?: boolean }): Self;
}

/** Old or new values. Those of an object's keys are text, whatever the column holds. */
type Values = { readonly plain: readonly unknown[]; readonly areKeys?: boolean } | ChunkedData;

function valuesOf(caller: string, given: unknown): Values {
  if (given instanceof Column) return kept(columnData(given));
  if (given instanceof TypedValue) return kept(oneChunk(given.data.scalar));
  const plain = isColumnLike(given) ? Array.from(given) : [given];
  if (plain.some(isRegExp))
    throw new BroadheadError(
      "type",
      `${caller} replaces whole values. To replace a RegExp's matches, use replaceSubstring.`,
    );
  if (plain.some(isOutput))
    throw new BroadheadError("type", `${caller} takes constants here, not expressions. For those, use bh.when.`);
  return { plain };
}

const countOf = (values: Values): number => ("plain" in values ? values.plain.length : values.length);

/** The old values, and the new ones: a list of as many, or one term for them all. */
function pairsOf(caller: string, { given: old }: Given, replacement: Given | null): [Values, Values | Term] {
  if (!replacement) {
    const isMap = kinds.isMap(old);
    if (!isMap && !isRecord(old)) throw new BroadheadError("type", `${caller} needs a mapping, or old and new values.`);
    const entries = isMap ? [...old] : Object.entries(old);
    const [keys, values] = [0, 1].map((i) =>
      valuesOf(
        caller,
        entries.map((entry) => entry[i]),
      ),
    );
    return [{ ...keys, areKeys: !isMap }, values];
  }
  const [olds, { given }] = [valuesOf(caller, old), replacement];
  if (!(given instanceof Column || isColumnLike(given))) return [olds, toTerm(given)];
  const news = valuesOf(caller, given);
  if (countOf(news) === countOf(olds)) return [olds, news];
  throw new BroadheadError("invalid", `${caller} got ${countOf(olds)} old values, but ${countOf(news)} new ones.`);
}

function keyAs(key: unknown, type: DataType): unknown {
  if (type.id === "bool") return key === "true" || (key === "false" ? false : key);
  if (!inClass(type, "numeric") || String(key).trim() === "" || (Number.isNaN(Number(key)) && key !== "NaN"))
    return key;
  return /^-?\d+$/.test(String(key)) ? BigInt(String(key)) : Number(key);
}

/** The values as a column: of this type if it is given, and otherwise of the type that they suggest. */
function dataOf(caller: string, values: Values, type?: DataType): ChunkedData {
  if (!("plain" in values)) return values;
  const plain = values.areKeys && type ? values.plain.map((key) => keyAs(key, type)) : values.plain;
  try {
    return lasting(() => oneChunk((type && fromExactValues(plain, type)) ?? fromValues(plain, type)));
  } catch (error) {
    if (!(error instanceof BroadheadError)) throw error;
    const remedy = caller === "replace" ? " For new values of another type, use replaceStrict." : "";
    throw new BroadheadError(error.kind, `${caller}: ${error.message}${remedy}`);
  }
}

function placesIn(caller: string, x: Term, old: Values, typeOf: TypeOf): Term {
  if ("plain" in old && new Set(old.plain).size < old.plain.length)
    throw new BroadheadError("invalid", `${caller} got an old value twice, in ${showValue(old.plain)}.`);
  return called("index_in", [x], { valueSet: dataOf(caller, old, valueType(x, typeOf)) });
}

function picked(caller: string, places: Term, values: Values, type?: DataType): Term {
  const data = dataOf(caller, values, type);
  return called("pick", [places], { values: data, dtype: type ?? valueTypeOf(data.type) });
}

/** The term in the type of `x`'s values. A value that this would change is an error. */
function inTypeOf(x: Term, term: Term, typeOf: TypeOf): Term {
  const type = valueType(x, typeOf);
  return castAs(term.kind === "literal" ? alike([x, term], typeOf)[1] : term, type, typeOf);
}

const pairParameters = {
  old: { ...anything("A mapping, or the values to replace."), takesObject: true },
  new: option.optional(anything("What replaces them.")),
};

const replace = method(pairParameters, (value, args) => {
  const [old, replacement] = pairsOf("replace", args.old, args.new);
  return macroTerm("replace", "kind" in replacement ? [value, replacement] : [value], ([x, one], typeOf) => {
    const places = placesIn("replace", x, old, typeOf);
    const others = one
      ? inTypeOf(x, one, typeOf)
      : picked("replace", places, replacement as Values, valueType(x, typeOf));
    return called("if_else", [called("is_valid", [places]), others, x]);
  });
});

const replaceStrict = method(
  {
    ...pairParameters,
    default: option.optional(anything("The value of the rows that nothing replaces.")),
    returnDtype: option.optional(option.type("The result's type.")),
  },
  (value, args) => {
    const caller = "replaceStrict";
    const [old, replacement] = pairsOf(caller, args.old, args.new);
    const others = [toTerm(args.default ? args.default.given : null), ...("kind" in replacement ? [replacement] : [])];
    return macroTerm(caller, [value, ...others], ([x, otherwise, one], typeOf) => {
      const found = placesIn(caller, x, old, typeOf);
      const places = args.default ? found : called("required_place", [x, found]);
      const given = [one ?? picked(caller, places, replacement as Values, args.returnDtype ?? undefined), otherwise];
      const { returnDtype } = args;
      const values = returnDtype ? given.map((term) => castAs(term, returnDtype, typeOf)) : alike(given, typeOf);
      return called("if_else", [called("is_valid", [places]), ...values]);
    });
  },
);

const isLabels = (labels: unknown): labels is string[] =>
  Array.isArray(labels) && labels.every((label) => typeof label === "string") && new Set(labels).size === labels.length;

const binParameters = {
  labels: option.optional(
    option.other("A name for each bin.", "an array of different strings", (labels) =>
      isLabels(labels) ? [...labels] : undefined,
    ),
  ),
  leftClosed: option.bool("Whether a value on an edge goes to the bin above it.", false),
};

function checkedBreaks(caller: string, given: readonly number[], labels: readonly string[] | null): number[] {
  if (new Set(given).size < given.length || !given.every(Number.isFinite))
    throw new BroadheadError(
      "invalid",
      `${caller} needs edges that are finite and all differ, not ${showValue(given)}.`,
    );
  if (labels && labels.length !== given.length + 1) {
    const bins = `${given.length} edges make ${given.length + 1} bins, with one below the first and one above the last`;
    throw new BroadheadError("invalid", `${caller} got ${labels.length} labels, but ${bins}.`);
  }
  return given.toSorted((a, b) => a - b);
}

/** Far more than a table could show, and few enough that their labels are made at once. */
const MOST_BINS = 100_000;

function readQuantiles(given: unknown): readonly number[] | undefined {
  if (typeof given !== "number") return readLevels(given);
  const isCount = Number.isInteger(given) && given >= 1 && given <= MOST_BINS;
  return isCount ? Array.from({ length: given - 1 }, (_, i) => (i + 1) / given) : undefined;
}

export const recoding: Record<keyof Recoding<unknown>, Method> = {
  clip: method(
    {
      lowerBound: option.optional(operand("The lower bound.", "name")),
      upperBound: option.optional(operand("The upper bound.", "name")),
    },
    (value, { lowerBound, upperBound }) => {
      if (!lowerBound && !upperBound) throw new BroadheadError("type", "clip needs lowerBound or upperBound.");
      const bounds = [lowerBound, upperBound].filter((bound) => bound !== null);
      return macroTerm("clip", [value, ...bounds], ([x, ...given], typeOf) =>
        given.reduceRight((inside, term, i) => {
          const bound = inTypeOf(x, term, typeOf);
          const isOutside = called(i === 0 && lowerBound ? "less" : "greater", [x, bound]);
          return either(isOutside, bound, inside);
        }, x),
      );
    },
  ),
  replace,
  replaceStrict,
  cut: method(
    {
      breaks: option.other("The edges between the bins.", "an array of numbers", (given) =>
        isColumnLike(given) ? readLevels(given) : undefined,
      ),
      ...binParameters,
    },
    (value, options) =>
      called("cut", [value], { ...options, breaks: checkedBreaks("cut", options.breaks, options.labels) }),
  ),
  qcut: method(
    {
      quantiles: option.other(
        "The number of bins, or the levels of their edges.",
        "a count or an array of numbers",
        readQuantiles,
      ),
      ...binParameters,
      allowDuplicates: option.bool("Whether two edges may be equal.", false),
    },
    (value, { quantiles, ...options }) => {
      if (quantiles.length > 0) checkedLevels("qcut", quantiles);
      return called("qcut", [value], { ...options, breaks: checkedBreaks("qcut", quantiles, options.labels) });
    },
  ),
};

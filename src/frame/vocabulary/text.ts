import { showValue } from "../../arrow/infer.js";
import { isString, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { inClass } from "../../functions/type-class.js";
import { macroTerm, type Term } from "../../plan/term.js";
import type { Column } from "../column.js";
import { Expr } from "../expr.js";
import { TERM, toTerm } from "../operands.js";
import { splitOptions } from "../ordering.js";
import { intervalValue } from "./intervals.js";
import { type Argument, anything, type Method, method, operand, readArguments } from "./method.js";
import { isRegExp, patternOf } from "./patterns.js";
import { called, castAs, literal, nameOrTerm, valueType } from "./terms.js";

/** The methods that Polars has under `str`, `list` and `dt`. */
export interface TextListsAndTimes<Self> {
  /**
   * Whether a regular expression matches somewhere in the text. For a list, whether it has this item.
   * @param options.literal Whether a string is plain text, and not a regular expression. Default: false.
   * @example airports.filter(col("name").contains(/international/i))
   */
  contains(pattern: RegExp | Argument, options?: { literal?: boolean }): Self;
  /**
   * A list of the pieces between the occurrences of a text or the matches of a RegExp.
   * @param options.literal Whether a string is plain text, and not a regular expression. Default: true.
   * @example routes.withColumns({ stops: col("route").split("-") })
   */
  split(by: string | RegExp, options?: { literal?: boolean }): Self;
  /**
   * Each list's item at an index, which counts from the end if it is negative.
   * @param options.nullOnOob Whether a list that is too short gives null, and not an error. Default: false.
   * @example routes.withColumns({ last: col("route").split("-").listGet(-1) })
   */
  listGet(index: Argument, options?: { nullOnOob?: boolean }): Self;
  /**
   * The date or time moved by an interval, such as "90d", "-1mo" or "1h30m". Days and months follow the zone's calendar.
   * @example orders.withColumns({ due: col("date").offsetBy("90d") })
   */
  offsetBy(by: string): Self;
}

function matching(caller: string, name: string, value: Term, pattern: unknown, isLiteral: boolean | null): Term {
  if (typeof pattern === "string") return called(isLiteral ? name : `${name}_regex`, [value], { pattern });
  if (!isRegExp(pattern))
    throw new BroadheadError("type", `${caller} takes one string or RegExp for all rows, not ${showValue(pattern)}.`);
  if (isLiteral) throw new BroadheadError("invalid", `${caller} got literal: true, but ${pattern} is a RegExp.`);
  return called(`${name}_regex`, [value], { pattern: patternOf(caller, pattern) });
}

const literalOption = option.optional(option.bool("Whether a string is plain text, and not a regular expression."));

export const textListsAndTimes: Record<keyof TextListsAndTimes<unknown>, Method> = {
  contains: method({ pattern: operand("What to look for."), literal: literalOption }, (value, args) =>
    macroTerm("contains", [value, args.pattern], ([x, pattern], typeOf) => {
      if (inClass(valueType(x, typeOf), "list")) return called("list_contains", [x, pattern]);
      const given = pattern.kind === "literal" ? pattern.value : new Expr(pattern);
      return matching("contains", "match_substring", x, given, args.literal);
    }),
  ),
  split: method({ by: anything("Where to cut."), literal: literalOption }, (value, { by: { given }, literal }) =>
    matching("split", "split_pattern", value, given, literal ?? !isRegExp(given)),
  ),
  listGet: method(
    {
      index: operand("The item's place.", "name"),
      nullOnOob: option.bool("Whether a list that is too short gives null.", false),
    },
    (value, { index, nullOnOob }) => called("list_get", [value, index], { nullOnOob }),
  ),
  offsetBy: method({ by: anything('An interval, such as "90d".') }, (value, { by }) =>
    called("add_interval", [value, intervalValue("offsetBy", by.given)[TERM]()]),
  ),
};

/** An expression, a Column, a number, or the name of a column. */
type Piece = Expr | Column | string | number;

export interface ConcatStrOptions {
  /** What stands between the pieces. Default: nothing. */
  readonly separator?: string;
  /** Whether a null piece is left out. By default it makes the result null. */
  readonly ignoreNulls?: boolean;
}

/**
 * Each row's values as text, end to end. A string names a column, so write text as `bh.lit("text")`.
 * @example flights.withColumns({ route: bh.concatStr("origin", "destination", { separator: "-" }) })
 */
export function concatStr(
  ...pieces: (Piece | readonly Piece[])[] | [...(Piece | readonly Piece[])[], ConcatStrOptions]
): Expr {
  const [given, named] = splitOptions("concatStr", pieces, ["separator", "ignoreNulls"]);
  const fields = {
    separator: option.string("What stands between the pieces.", ""),
    ignoreNulls: option.bool("Whether a null piece is left out.", false),
  };
  const { separator, ignoreNulls } = readArguments("concatStr", fields, [named]);
  const terms = given.flat().map((piece) => nameOrTerm("concatStr", piece, toTerm));
  if (terms.length === 0) throw new BroadheadError("type", "concatStr needs a column.");
  return new Expr(
    macroTerm("concatStr", terms, (args, typeOf) => {
      const texts = args.map((arg) => (isString(valueType(arg, typeOf)) ? arg : castAs(arg, types.string, typeOf)));
      const nullHandling = ignoreNulls ? "skip" : "emit_null";
      return called("binary_join_element_wise", [...texts, literal(separator)], { nullHandling });
    }),
  );
}

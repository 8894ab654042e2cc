// Methods that give each row a result from the rows up to it.

import { widthOf } from "../../arrow/layout.js";
import { type DataType, integerType, isDecimal, isInteger, isTemporal, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { type Method, method } from "./method.js";
import { called, castAs, type TypeOf, valueType } from "./terms.js";

export interface RunningOptions {
  /** Whether to run from the last row to the first. Default: false. */
  readonly reverse?: boolean;
}

/** Give one of `com`, `span`, `halfLife` and `alpha`. */
export interface EwmOptions {
  /** The centre of mass: alpha is 1 / (1 + com). */
  readonly com?: number;
  /** Alpha is 2 / (span + 1). */
  readonly span?: number;
  /** The number of rows over which a weight halves. */
  readonly halfLife?: number;
  /** The weight of the newest value, above 0 and at most 1. */
  readonly alpha?: number;
  /** Whether to divide by the sum of the weights so far. If false, each value updates the last mean. Default: true. */
  readonly adjust?: boolean;
  /** Until this many values have come, the result is null. Default: 1. */
  readonly minSamples?: number;
  /** Whether the earlier values keep their weights across a null. Default: false. */
  readonly ignoreNulls?: boolean;
}

export interface Running<Self> {
  /**
   * The sum up to each row. A null stays null, and the sum goes on after it. Integers are summed in 64 bits.
   * @example sales.withColumns({ toDate: col("sold").cumSum().over("shop", { orderBy: "day" }) })
   */
  cumSum(options?: RunningOptions): Self;
  /**
   * The product up to each row. A null stays null. Integers are multiplied in 64 bits, and decimals as float64.
   * @example prices.withColumns({ growth: col("change").add(1).cumProd() })
   */
  cumProd(options?: RunningOptions): Self;
  /**
   * The least value up to each row. A null stays null, and NaNs are passed over.
   * @example prices.withColumns({ low: col("price").cumMin() })
   */
  cumMin(options?: RunningOptions): Self;
  /**
   * The greatest value up to each row. A null stays null, and NaNs are passed over.
   * @example prices.withColumns({ high: col("price").cumMax() })
   */
  cumMax(options?: RunningOptions): Self;
  /**
   * The number of values up to each row that are not null.
   * @example visits.withColumns({ nth: col("day").cumCount().over("customer") })
   */
  cumCount(options?: RunningOptions): Self;
  /**
   * The mean up to each row, with weights that fall exponentially with a value's age. A null stays null.
   * @example prices.withColumns({ trend: col("price").ewmMean({ span: 20 }) })
   */
  ewmMean(options: EwmOptions): Self;
}

type Scan = (x: Term, type: DataType, typeOf: TypeOf) => Term;

function runningMethod(name: string, scan: Scan): Method {
  return method(
    { reverse: option.bool("Whether to run from the last row to the first.", false) },
    (value, { reverse }) =>
      macroTerm(name, [value], ([x], typeOf) => {
        const turned = (term: Term): Term => (reverse ? called("reversed", [term]) : term);
        return turned(scan(turned(x), valueType(x, typeOf), typeOf));
      }),
  );
}

/** Arrow's function over the values in a type that it takes. Times and bools go back to their own type afterwards. */
function scanning(name: string, takenAs: (type: DataType) => DataType): Scan {
  return (x, type, typeOf) => {
    const result = called(name, [castAs(x, takenAs(type), typeOf)], { skipNulls: true });
    const goesBack = isTemporal(type) || (type.id === "bool" && takenAs === forExtremes);
    return goesBack ? castAs(result, type, typeOf) : result;
  };
}

function forSums(type: DataType): DataType {
  return type.id === "bool" || type.id === "duration" || (isInteger(type) && type.id !== "uint64") ? types.int64 : type;
}

function forProducts(type: DataType): DataType {
  return isDecimal(type) ? types.float64 : type.id === "duration" ? type : forSums(type);
}

function forExtremes(type: DataType): DataType {
  return type.id === "bool" ? types.int8 : isTemporal(type) ? integerType(widthOf(type), true) : type;
}

/** Each gives alpha, which is in range only if its own value is. */
const DECAYS = {
  com: (com: number): number => 1 / (1 + com),
  span: (span: number): number => 2 / (span + 1),
  halfLife: (rows: number): number => (rows > 0 ? -Math.expm1(-Math.LN2 / rows) : 0),
  alpha: (alpha: number): number => alpha,
};

const decayOption = option.optional(option.number("How fast the weights fall."));

const ewmMean = method(
  {
    com: decayOption,
    span: decayOption,
    halfLife: decayOption,
    alpha: decayOption,
    adjust: option.bool("Whether to divide by the sum of the weights so far.", true),
    minSamples: option.count("Until this many values have come, the result is null.", 1),
    ignoreNulls: option.bool("Whether the earlier values keep their weights across a null.", false),
  },
  (value, { adjust, minSamples, ignoreNulls, ...decays }) => {
    const given = Object.entries(decays).filter(([, size]) => size !== null) as [keyof typeof DECAYS, number][];
    if (given.length !== 1) throw new BroadheadError("type", "ewmMean needs one of com, span, halfLife and alpha.");
    const [[name, size]] = given;
    const alpha = DECAYS[name](size);
    if (alpha > 0 && alpha <= 1) return called("ewm_mean", [value], { alpha, adjust, minSamples, ignoreNulls });
    const ranges = "com is at least 0, span at least 1, halfLife above 0, and alpha above 0 and at most 1";
    throw new BroadheadError("invalid", `ewmMean: ${name} cannot be ${size}. In range, ${ranges}.`);
  },
);

export const runnings: Record<keyof Running<unknown>, Method> = {
  cumSum: runningMethod("cumSum", scanning("cumulative_sum", forSums)),
  cumProd: runningMethod("cumProd", scanning("cumulative_prod", forProducts)),
  cumMin: runningMethod("cumMin", scanning("cumulative_min", forExtremes)),
  cumMax: runningMethod("cumMax", scanning("cumulative_max", forExtremes)),
  cumCount: runningMethod("cumCount", (x, _, typeOf) =>
    called("cumulative_sum", [castAs(called("is_valid", [x]), types.int64, typeOf)]),
  ),
  ewmMean: { ...ewmMean, onlyNamed: true },
};

// The slow way out: a function of the user's own.

import { types as kinds } from "node:util";
import { fromValues } from "../../arrow/build.js";
import { type ArrayData, oneChunk } from "../../arrow/data.js";
import { isSequence, showValue } from "../../arrow/infer.js";
import { type DataType, sameType, typeName } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { UserFunction } from "../../functions/polars/user.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { Column, columnData, wrapColumn } from "../column.js";
import type { Value } from "../methods.js";
import { kept } from "../operands.js";
import { type Method, method } from "./method.js";
import { called } from "./terms.js";

type Declared<More> = DataType | string | ({ returnDtype: DataType | string } & More);

export interface UserFunctions<Self> {
  /**
   * Calls your function on each value, as `toArray` gives it. That is far slower than any built-in method. To give it
   * several columns, join them with `makeStruct`.
   * @param options.returnDtype The type of the results.
   * @param options.skipNulls Whether a null stays null without a call. Default: true.
   * @example towns.withColumns({ slug: col("name").mapElements((name) => encodeURIComponent(name), "string") })
   */
  mapElements(fn: (value: Value) => unknown, options: Declared<{ skipNulls?: boolean }>): Self;
  /**
   * Calls your function on the whole column, or inside `over` on each group. It must give as many values as it gets.
   * @param options.returnDtype The type of the results.
   * @param options.isElementwise Whether any batch of rows will do, so that a stream need not be gathered. Default: false.
   * @example t.withColumns({ backwards: col("x").mapBatches((x) => x.toArray().reverse(), "int64") })
   */
  mapBatches(fn: (values: Column) => Column | ArrayLike<unknown>, options: Declared<{ isElementwise?: boolean }>): Self;
}

type Callable = (value: unknown) => unknown;

const parameters = {
  function: option.other("It computes the new values.", "a function", (given) =>
    typeof given === "function" ? (given as Callable) : undefined,
  ),
  returnDtype: option.type('It is the type of the results, such as "float64".'),
};

/** What the user's function gave for `rows` rows, as a column of the declared type. */
function resultOf(caller: string, given: unknown, type: DataType, rows: number): ArrayData {
  const refuse = (fault: string): never => {
    throw new BroadheadError("type", `${caller}: ${fault}`);
  };
  if (kinds.isPromise(given) || (Array.isArray(given) && given.some(kinds.isPromise)))
    refuse("the function cannot be async.");
  if (!(given instanceof Column || isSequence(given)))
    return refuse(`the function must give a Column or an array, not ${showValue(given)}.`);
  if (given.length !== rows) refuse(`the function gave ${given.length} values for ${rows} rows.`);
  if (given instanceof Column) {
    if (!sameType(given.type, type)) refuse(`the function gave ${typeName(given.type)}, not ${typeName(type)}.`);
    // The Column may be disposed of before the query ends.
    return kept(concatenate(type, columnData(given).chunks));
  }
  if (Array.isArray(given) && given.includes(undefined))
    refuse("the function gave undefined. Return a value on every path, or null for a null.");
  try {
    return fromValues(given, type);
  } catch (error) {
    if (!(error instanceof BroadheadError)) throw error;
    return refuse(`a result is not of the declared type. ${error.message}`);
  }
}

export const userFunctions: Record<keyof UserFunctions<unknown>, Method> = {
  mapElements: method(
    { ...parameters, skipNulls: option.bool("Whether a null stays null without a call.", true) },
    (value, { function: own, returnDtype, skipNulls }) => {
      const run = (values: ArrayData): ArrayData => {
        const results = toValues(values).map((item) => (item === null && skipNulls ? null : own(item)));
        return resultOf("mapElements", results, returnDtype, values.length);
      };
      return called("map_rows", [value], { function: new UserFunction(run), returnDtype });
    },
  ),
  mapBatches: method(
    { ...parameters, isElementwise: option.bool("Whether any batch of rows will do.", false) },
    (value, { function: own, returnDtype, isElementwise }) => {
      const run = (values: ArrayData): ArrayData =>
        resultOf("mapBatches", own(wrapColumn(oneChunk(values))), returnDtype, values.length);
      return called(isElementwise ? "map_rows" : "map_column", [value], {
        function: new UserFunction(run),
        returnDtype,
      });
    },
  ),
};

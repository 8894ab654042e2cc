// Where Arrow's function has Polars' name already, an option that Arrow lacks selects Polars' behaviour.

import { option } from "../../functions/options.js";
import { type Method, method } from "./method.js";
import { called } from "./terms.js";

export interface SharedName {
  /** The option that selects it. */
  readonly option: string;
  /** The comment and the parameters of its overload, for scripts/generate-methods.js. */
  readonly doc: string;
  readonly parameters: string;
  readonly method: Method;
}

export const sharedNames: Readonly<Record<string, SharedName>> = {
  cast: {
    option: "strict",
    doc: `Polars' cast, which drops a float's fraction for an integer, and rounds for a float or a decimal.
   * @param options.strict Whether a value that does not fit or parse is an error. If false, it becomes null.
   * @example col("text").cast("int32", { strict: false })`,
    parameters: "dtype: DataType | string, options: { strict: boolean }",
    method: method(
      { dtype: option.type("The new type."), strict: option.bool("Whether a value that does not fit is an error.") },
      (value, options) => called("convert", [value], options),
    ),
  },
};

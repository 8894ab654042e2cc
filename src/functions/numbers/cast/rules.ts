import { type DataType, typeName } from "../../../arrow/type.js";
import { BroadheadError } from "../../../errors.js";
import type { RowExpr } from "../../../primitives/rows/row-expr.js";

export type Cast = (value: RowExpr, to: DataType, rules: CastRules) => RowExpr;

/** What a cast may lose without raising, as in pyarrow's CastOptions. */
export interface CastRules {
  /** The function that errors name. */
  readonly caller: string;
  readonly allowIntOverflow?: boolean;
  readonly allowTimeTruncate?: boolean;
  readonly allowTimeOverflow?: boolean;
  readonly allowDecimalTruncate?: boolean;
  readonly allowFloatTruncate?: boolean;
  readonly allowInvalidUtf8?: boolean;
  /** Replaces the cast between two plain types, at every level of a nested type. `arrows` is the cast that it replaces. */
  readonly castPlain?: (value: RowExpr, to: DataType, arrows: Cast) => RowExpr;
}

export function unsupportedCast(from: DataType, to: DataType, { caller }: CastRules, remedy = ""): BroadheadError {
  const message = `${caller}: Unsupported cast from ${typeName(from)} to ${typeName(to)}. ${remedy}`;
  return new BroadheadError("unsupported", message.trimEnd());
}

/** How the message about a value starts. For an implicit cast it says which type the function chose. */
export function castContext(to: DataType, { caller }: CastRules): string {
  return caller === "cast" ? "cast:" : `${caller} computes in ${typeName(to)}.`;
}

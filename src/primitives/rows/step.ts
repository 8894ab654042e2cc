// One node of a flattened row expression.

import type { ArrayData } from "../../arrow/data.js";
import type { Accessor } from "./accessors.js";
import type { Lowered } from "./resolve.js";

export interface Step {
  readonly node: Lowered;
  readonly ctype: string;
  /** The steps that it reads. */
  readonly args: readonly number[];
  readonly accessor?: Accessor;
  /** Whether this data can give a null. The source does not depend on it. */
  readonly nullable: boolean;
  /** The columns and scalars whose validity, ANDed, is its own, if it is that simple. */
  readonly validWith?: readonly number[];
  /** Where its fault codes start in the fault buffer. */
  readonly faultBase: number;
  /** The data of a column or scalar. */
  readonly data?: ArrayData;
}

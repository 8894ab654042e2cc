// The methods of expressions and Columns that have Polars' names, arguments and meanings. Each builds terms.

import { type Aggregates, aggregates } from "./aggregates.js";
import { type Arithmetic, arithmetics } from "./arithmetic.js";
import { type Comparisons, comparisons } from "./comparisons.js";
import type { Method } from "./method.js";

/** `Self` has a value for each row, and `One` is an aggregate's result. */
export interface Vocabulary<Self, One> extends Comparisons<Self>, Arithmetic<Self>, Aggregates<One> {}

export const vocabulary: Readonly<Record<string, Method>> = { ...comparisons, ...arithmetics, ...aggregates };

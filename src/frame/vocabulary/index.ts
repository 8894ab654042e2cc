// The methods of expressions and Columns that have Polars' names, arguments and meanings. Each builds terms.

import { type Aggregates, aggregates } from "./aggregates.js";
import { type Arithmetic, arithmetics } from "./arithmetic.js";
import { type Comparisons, comparisons } from "./comparisons.js";
import type { Method } from "./method.js";
import { type Recoding, recoding } from "./recode.js";
import { type Rolling, rollings } from "./rolling.js";
import { type Running, runnings } from "./running.js";
import { type TextListsAndTimes, textListsAndTimes } from "./text.js";
import { type UserFunctions, userFunctions } from "./user.js";

/** `Self` has a value for each row, and `One` is an aggregate's result. */
export interface Vocabulary<Self, One>
  extends Comparisons<Self>,
    Arithmetic<Self>,
    Recoding<Self>,
    TextListsAndTimes<Self>,
    Running<Self>,
    Rolling<Self>,
    UserFunctions<Self>,
    Aggregates<One> {}

export const vocabulary: Readonly<Record<string, Method>> = {
  ...comparisons,
  ...arithmetics,
  ...recoding,
  ...textListsAndTimes,
  ...runnings,
  ...rollings,
  ...userFunctions,
  ...aggregates,
};

// The functions behind those of Polars' methods that Arrow's functions cannot express. Users reach them only through the
// methods of src/frame/vocabulary. Their names and options are stored in pickled streams.

import type { Declaration } from "../declaration.js";
import { cut, qcut } from "./bins.js";
import { categories } from "./categories.js";
import { convert } from "./convert.js";
import { ewmMean } from "./ewm.js";
import { filtered } from "./filtered.js";
import { floordiv } from "./floordiv.js";
import { rankOfValues, reversed } from "./order.js";
import { periods } from "./periods.js";
import { listGet, pick, requiredPlace } from "./pick.js";
import { rollingBy, rollingRows } from "./rolling.js";
import { userFunctions } from "./user.js";

export const polars: readonly Declaration[] = [
  ...[convert, floordiv, filtered, cut, qcut, pick, requiredPlace, listGet],
  ...[rankOfValues, reversed, rollingRows, rollingBy, ewmMean],
  ...periods,
  ...categories,
  ...userFunctions,
];
